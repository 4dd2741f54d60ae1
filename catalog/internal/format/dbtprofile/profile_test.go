package dbtprofile

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// enter makes a project in a new working folder.
func enter(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("HOME", "home")
	t.Setenv("DBT_ENV_SECRET_HOST", "Vault.Internal")
	t.Setenv("PORT", "6543")
	write(t, ProjectFile, "name: shop\nprofile: shop\n")
}

func read(t *testing.T, options Options) (*Target, error) {
	t.Helper()
	project, err := ReadProject(".", options)
	if err != nil {
		t.Fatal(err)
	}
	return project.Target("")
}

func targetOf(t *testing.T, output string) (*Target, error) {
	t.Helper()
	write(t, profilesFile, "shop:\n  target: dev\n  outputs:\n    dev: {"+output+"}\n"+
		"    prod: {type: \"{{ env_var('UNSET') }}\"}\n")
	return read(t, Options{})
}

func TestAdapters(t *testing.T) {
	enter(t)
	type params = map[string]string
	for output, want := range map[string]params{
		`type: postgres, host: db, port: "{{ env_var('PORT') | as_number }}", user: "{{ 'a' ~ var('n', 1) }}",
		pass: "x{{y", dbname: "{{ 'ci' if env_var('CI_', '') else 'shop' }}", role: reader, sslrootcert: ~/ca.pem,
		threads: "{{ env_var('UNSET') }}"`: {
			"host": "db", "port": "6543", "user": "a1", "password": "x{{y", "database": "shop", "role": "reader",
			"sslrootcert": "home/ca.pem",
		},
		`type: redshift, <<: {host: db, database: shop}, port: "{{ env_var('P_', default='5439') | int }}"`: {
			"host": "db", "database": "shop", "port": "5439",
		},
		`type: duckdb, path: "{% if env_var('PORT') == '1' %}a{% else %}b{% endif %}.db", extensions: [httpfs]`: {
			"database": "b.db",
		},
		`type: snowflake, account: 12345, private_key_path: k.p8, schema: s, authenticator: SNOWFLAKE_JWT`: {
			"account": "12345", "private_key_path": "k.p8",
		},
		`type: bigquery, method: service-account, keyfile: k.json, project: data, execution_project: bill`: {
			"database": "data", "project": "bill", "credentials_path": "k.json",
		},
		`type: bigquery, project: p, impersonate_service_account: a@b`: {
			"database": "p", "project": "p", "impersonate_service_account": "a@b",
		},
		`type: bigquery, method: oauth-secrets, database: p, client_id: i, client_secret: s, refresh_token: r`: {
			"database": "p", "project": "p",
			"service_account_key": `{"client_id":"i","client_secret":"s","refresh_token":"r","type":"authorized_user"}`,
		},
		`type: snowflake, account: a, authenticator: externalbrowser`: {"account": "a", "authenticator": "externalbrowser"},
		`type: snowflake, authenticator: oauth, oauth_client_id: i, oauth_client_secret: s, token: r`: {
			"authenticator": "oauth", "oauth_client_id": "i", "oauth_client_secret": "s", "token": "r",
		},
		`type: redshift, method: iam, user: u, cluster_id: c, iam_profile: p, db_groups: [a, b], autocreate: true`: {
			"iam": "true", "user": "u", "cluster_id": "c", "profile": "p", "db_groups": "a,b",
		},
		`type: redshift, method: iam_role, user: u, host: h`: {"iam": "true", "host": "h"},
		`type: databricks, host: h, auth_type: oauth`:        {"host": "h", "auth_type": "oauth"},
		`type: databricks, host: h, http_path: /p, token: t, catalog: c`: {
			"host": "h", "http_path": "/p", "access_token": "t", "database": "c",
		},
		`type: trino, method: jwt, host: h, jwt_token: t, catalog: c, cert: false`: {
			"host": "h", "accessToken": "t", "database": "c", "http_scheme": "https", "verify": "false",
		},
		`type: clickhouse, host: h, schema: s, secure: "{{ 'True' | as_bool }}"`: {"host": "h", "secure": "True"},
	} {
		target, err := targetOf(t, strings.ReplaceAll(output, "\n\t\t", " "))
		if err != nil {
			t.Errorf("%s: %v", output, err)
		} else if got := target.Connection.Params; !maps.Equal(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", output, got, want)
		}
	}
}

func TestFaultsAreNamedAndShowNoSecret(t *testing.T) {
	enter(t)
	for output, want := range map[string]string{
		`type: oracle, password: hunter2`:                  `profiles.yml:4: type is "oracle", an adapter`,
		`type: "{{ env_var('DBT_ENV_SECRET_HOST') }}"`:     "${DBT_ENV_SECRET_HOST}",
		`type: postgres, password: "{{ env_var('PW_') }}"`: "password needs the environment variable PW_",
		`type: postgres, host: "{{ var('h') }}"`:           "host needs the variable h",
		`type: postgres, host: {{ hunter2 }}`:              "quote",
		`type: snowflake, token: "hunter2{{"`:              "token is not Jinja",
		`type: snowflake, token: "{% include '/value' %}"`: "token is not Jinja",
		`type: redshift, method: browser_identity_center`:  "sign in by browser_identity_center",
		`type: databricks, azure_client_secret: hunter2`:   "sign in by Microsoft Entra",
		`type: trino, method: kerberos, password: hunter2`: "sign in by kerberos",
		`type: clickhouse, port: 9440`:                     "over HTTP",
		`type: duckdb`:                                     "path must name a file",
		`type: postgres, password: *hunter2`:               "quote text that starts with *",
	} {
		_, err := targetOf(t, output)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", output, err, want)
		} else if strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "Vault") {
			t.Errorf("%s: %v shows a secret", output, err)
		}
	}
}

func TestSources(t *testing.T) {
	enter(t)
	const duck = `type: duckdb, path: data/dev.duckdb, attach: [{path: p.db, alias: Prod}, {path: "{{ var('x') }}"}]`
	for _, c := range []struct {
		output   string
		relation Relation
		want     string
	}{
		{"type: postgres, host: h, dbname: a", Relation{"b", "S", "T", `"b"."S".T`}, "postgres://h/b#S.t"},
		{"type: redshift, host: h, dbname: a", Relation{"a", "S", "T", `"a"."S"."T"`}, "redshift://h/a#s.t"},
		{"type: snowflake, account: h, database: a", Relation{"a", "s", "t", ""}, "snowflake://h/a#S.T"},
		{"type: snowflake, account: h, database: a", Relation{"b", "s", "t.u", `b.s."t.u"`}, `snowflake://h/a#B.S."t.u"`},
		{"type: bigquery, project: a", Relation{"b", "S", "T", "`b`.`S`.`T`"}, "bigquery://a/a#b.S.T"},
		{"type: clickhouse, host: h", Relation{"", "S", "T", "`S`.`T`"}, "clickhouse://h#S.T"},
		{duck, Relation{"dev", "main", "t", ""}, "data/dev.duckdb#main.t"},
		{duck, Relation{"prod", "main", "t", ""}, "p.db#main.t"},
		{duck, Relation{"other", "main", "t", ""}, "target dev neither opens nor attaches the database other"},
		{
			`type: postgres, host: "{{ env_var('DBT_ENV_SECRET_HOST') }}"`, Relation{"a", "s", "t", ""},
			"postgres://${DBT_ENV_SECRET_HOST}/a#s.t",
		},
	} {
		target, err := targetOf(t, c.output)
		if err != nil {
			t.Fatal(err)
		}
		source, err := target.Source(c.relation)
		got := source.String()
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s, %v: got %s, want %s", c.output, c.relation, got, c.want)
		}
	}
}

func TestFlagsWinOverVariablesAndVariablesOverFiles(t *testing.T) {
	enter(t)
	expect := func(options Options, want string) {
		t.Helper()
		target, err := read(t, options)
		if err != nil {
			t.Fatal(err)
		}
		if got := target.Connection.Params["host"] + " " + target.Name; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	profilesIn := func(dir string) {
		write(t, filepath.Join(dir, profilesFile),
			"shop: {target: a, outputs: {a: &o {type: postgres, host: "+dir+"}, b: *o, c: *o, d: *o}}")
	}
	if _, err := read(t, Options{}); err == nil || !strings.Contains(err.Error(), "--profiles-dir") {
		t.Errorf("with no profiles: %v", err)
	}
	for _, dir := range []string{"home/.dbt", "."} {
		profilesIn(dir)
		expect(Options{}, dir+" a")
	}
	for _, step := range [][2]string{{"DBT_", "b"}, {"DBT_ENGINE_", "c"}} {
		profilesIn(step[0])
		t.Setenv(step[0]+"PROFILES_DIR", step[0])
		t.Setenv(step[0]+"TARGET", step[1])
		expect(Options{}, step[0]+" "+step[1])
	}
	expect(Options{ProfilesDir: ".", Target: "d"}, ". d")
	if _, err := read(t, Options{Target: "e"}); err == nil || !strings.Contains(err.Error(), "it has a, b, c, d") {
		t.Errorf("with an unknown target: %v", err)
	}
}
