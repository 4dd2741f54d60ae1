package postgres

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"

	"github.com/jackc/pgx/v5"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"
)

// tunnelPrefix starts the names of the settings that describe an SSH bastion.
const tunnelPrefix = "ssh_"

// A tunnel is a connection's settings, read for its bastion.
type tunnel map[string]string

// route makes config reach its server through the bastion, if there is one. No local port is opened.
func (t tunnel) route(config *pgx.ConnConfig) {
	if t["ssh_host"] == "" {
		return
	}
	bastion := net.JoinHostPort(t["ssh_host"], t["ssh_port"])
	server := net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port)))
	// the bastion knows the name
	config.LookupFunc = func(_ context.Context, host string) ([]string, error) { return []string{host}, nil }
	config.DialFunc = func(ctx context.Context, _, _ string) (net.Conn, error) {
		conn, err := t.dial(ctx, bastion, server)
		if err != nil {
			return nil, fmt.Errorf("through ssh %s@%s: %w", t["ssh_user"], bastion, err)
		}
		return conn, nil
	}
}

func (t tunnel) dial(ctx context.Context, bastion, server string) (net.Conn, error) {
	config := &ssh.ClientConfig{User: t["ssh_user"]}
	if err := t.trust(config, bastion); err != nil {
		return nil, err
	}
	done, err := t.signIn(config)
	if err != nil {
		return nil, err
	}
	defer done()
	raw, err := (&net.Dialer{}).DialContext(ctx, "tcp", bastion)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { raw.Close() })()
	session, channels, requests, err := ssh.NewClientConn(raw, bastion, config)
	var channel net.Conn
	if err == nil {
		channel, err = ssh.NewClient(session, channels, requests).Dial("tcp", server)
	}
	if err != nil {
		raw.Close()
		return nil, err
	}
	// pgx cancels by setting deadlines, which net.Pipe supports and an SSH channel does not.
	near, far := net.Pipe()
	go func() { _, _ = io.Copy(channel, far); raw.Close() }()
	go func() { _, _ = io.Copy(far, channel); far.Close() }()
	return near, nil
}

// trust accepts only the keys that the file of known hosts lists for the bastion.
func (t tunnel) trust(config *ssh.ClientConfig, bastion string) (err error) {
	if config.HostKeyCallback, err = knownhosts.New(t["ssh_known_hosts"]); err != nil {
		return err
	}
	// The callback lists a host's known keys only in its error, so call it with a key that cannot match.
	nobody, _ := ssh.NewPublicKey(ed25519.PublicKey(make([]byte, ed25519.PublicKeySize)))
	refusal, _ := errors.AsType[*knownhosts.KeyError](config.HostKeyCallback(bastion, &net.TCPAddr{}, nobody))
	if refusal == nil || len(refusal.Want) == 0 {
		return fmt.Errorf("%s has no key for this host; connect once with ssh to add it", t["ssh_known_hosts"])
	}
	for _, known := range refusal.Want {
		if known.Key.Type() == ssh.KeyAlgoRSA {
			config.HostKeyAlgorithms = append(config.HostKeyAlgorithms, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256)
		}
		config.HostKeyAlgorithms = append(config.HostKeyAlgorithms, known.Key.Type())
	}
	return nil
}

// signIn uses the key file, else the password, else ssh-agent until done is called.
func (t tunnel) signIn(config *ssh.ClientConfig) (done func(), err error) {
	done = func() {}
	file, passphrase := t["ssh_private_key_file"], t["ssh_private_key_passphrase"]
	switch {
	case file != "":
		var signer ssh.Signer
		key, err := os.ReadFile(file)
		if err == nil && passphrase == "" {
			signer, err = ssh.ParsePrivateKey(key)
		} else if err == nil {
			signer, err = ssh.ParsePrivateKeyWithPassphrase(key, []byte(passphrase))
		}
		if err != nil {
			return nil, fmt.Errorf("private_key_file cannot be used: %w", err)
		}
		config.Auth = append(config.Auth, ssh.PublicKeys(signer))
	case t["ssh_password"] != "":
		config.Auth = append(config.Auth, ssh.Password(t["ssh_password"]))
	default:
		socket, err := net.Dial("unix", os.Getenv("SSH_AUTH_SOCK"))
		if err != nil {
			return nil, errors.New("there is no private_key_file, no password and no ssh-agent")
		}
		config.Auth = append(config.Auth, ssh.PublicKeysCallback(agent.NewClient(socket).Signers))
		done = func() { socket.Close() }
	}
	return done, nil
}
