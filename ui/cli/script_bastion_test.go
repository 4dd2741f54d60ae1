package cli_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"os"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// bastionCommand is `bastion`, after `usepostgres`. It starts an SSH server on
// $SSHPORT that knows the script's Postgres as db.internal. It takes the password
// hunter2, or the key that it saves, with that passphrase, beside known_hosts in ~/.ssh.
func bastionCommand(ts *testscript.TestScript, _ bool, _ []string) {
	_, key, _ := ed25519.GenerateKey(nil)
	signer, err := ssh.NewSignerFromKey(key)
	ts.Check(err)
	allow := func(ok bool) (*ssh.Permissions, error) {
		if !ok {
			return nil, errors.New("refused")
		}
		return nil, nil
	}
	config := &ssh.ServerConfig{
		PasswordCallback: func(_ ssh.ConnMetadata, given []byte) (*ssh.Permissions, error) {
			return allow(string(given) == "hunter2")
		},
		PublicKeyCallback: func(_ ssh.ConnMetadata, given ssh.PublicKey) (*ssh.Permissions, error) {
			return allow(bytes.Equal(given.Marshal(), signer.PublicKey().Marshal()))
		},
	}
	// Like most servers, it has a second key, of a type that clients prefer and have not saved.
	otherKey, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	other, _ := ssh.NewSignerFromKey(otherKey)
	config.AddHostKey(signer)
	config.AddHostKey(other)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	ts.Defer(func() { listener.Close() })
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	ts.Setenv("SSHPORT", port)
	saved, err := ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte("hunter2"))
	ts.Check(err)
	strangerKey, _, _ := ed25519.GenerateKey(nil)
	stranger, _ := ssh.NewPublicKey(strangerKey)
	folder := ts.Getenv("HOME") + "/.ssh/"
	ts.Check(errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(folder+"key", pem.EncodeToMemory(saved), 0o600),
		os.WriteFile(folder+"known_hosts",
			[]byte(knownhosts.Line([]string{listener.Addr().String()}, signer.PublicKey())), 0o600),
		os.WriteFile(folder+"wrong_hosts", []byte(knownhosts.Line([]string{listener.Addr().String()}, stranger)),
			0o600)))

	postgres := net.JoinHostPort(ts.Getenv("PGHOST"), ts.Getenv("PGPORT"))
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go forwardSSH(client, config, postgres)
		}
	}()
}

func forwardSSH(client net.Conn, config *ssh.ServerConfig, postgres string) {
	defer client.Close()
	_, channels, requests, err := ssh.NewServerConn(client, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for asked := range channels {
		server, err := net.Dial("tcp", postgres)
		if err != nil {
			return
		}
		defer server.Close()
		if !bytes.Contains(asked.ExtraData(), []byte("db.internal")) {
			_ = asked.Reject(ssh.ConnectionFailed, "no such host")
		} else if channel, _, err := asked.Accept(); err == nil {
			go func() { _, _ = io.Copy(server, channel) }()
			go func() { _, _ = io.Copy(channel, server) }()
		}
	}
}
