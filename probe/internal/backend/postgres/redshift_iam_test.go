package postgres

import (
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"driftline/model"
	"driftline/probe/internal/testkit/drivertest"
	"driftline/probe/internal/testkit/testdb"
)

func TestRedshiftSignsInThroughIAM(t *testing.T) {
	db := testdb.Redshift(t)
	reader := asReader(t, db)
	user, password := reader.Connection.Params["user"], reader.Connection.Params["password"]
	var asked string
	throttled := false
	aws := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		scope := strings.Split(r.Header.Get("Authorization"), "/") // the key, the day, the region and the service
		asked = fmt.Sprint(scope[2], " ", scope[3], " ", r.Header.Get("X-Amz-Target"), string(body))
		refuse := func(status int, code string) {
			w.WriteHeader(status)
			fmt.Fprintf(w, "<ErrorResponse><Error><Code>%s</Code><Message>no</Message></Error>"+
				"<RequestId>1</RequestId></ErrorResponse>", code)
		}
		switch {
		case !throttled:
			throttled = true
			refuse(http.StatusBadRequest, "Throttling")
		case strings.Contains(asked, "forbidden"):
			refuse(http.StatusForbidden, "AccessDenied")
		case strings.Contains(scope[0], "EXPIRED"):
			refuse(http.StatusForbidden, "ExpiredToken")
		case scope[3] == "redshift-serverless":
			_ = json.NewEncoder(w).Encode(map[string]any{"dbUser": user, "dbPassword": password, "expiration": 1.5e9})
		default:
			fmt.Fprintf(w, `<R xmlns="http://redshift.amazonaws.com/doc/2012-12-01/"><Result><DbUser>%s</DbUser>`+
				"<DbPassword>%s</DbPassword></Result><ResponseMetadata/></R>", user, html.EscapeString(password))
		}
	}))
	defer aws.Close()
	none := filepath.Join(t.TempDir(), "none")
	for name, value := range map[string]string{
		"ENDPOINT_URL": aws.URL, "EC2_METADATA_DISABLED": "true", "CONFIG_FILE": none, "SHARED_CREDENTIALS_FILE": none,
		"ACCESS_KEY_ID": "KEY", "SECRET_ACCESS_KEY": "secret", "REGION": "eu-west-1", "PROFILE": "",
	} {
		t.Setenv("AWS_"+name, value)
	}
	iam := db.With("iam", "true", "user", "", "password", "", "sslmode", "prefer")
	for settings, want := range map[string]string{
		"cluster_id c": "eu-west-1 redshift Action=GetClusterCredentialsWithIAM&" +
			"ClusterIdentifier=c&DbName=DB&Version=2012-12-01",
		"cluster_id c user u db_groups a,b region us-east-2": "us-east-2 redshift Action=GetClusterCredentials&" +
			"ClusterIdentifier=c&DbGroups.DbGroup.1=a&DbGroups.DbGroup.2=b&DbName=DB&DbUser=u&Version=2012-12-01",
		"workgroup w": "eu-west-1 redshift-serverless " +
			`RedshiftServerless.GetCredentials{"dbName":"DB","workgroupName":"w"}`,
	} {
		source := iam.With(strings.Fields(settings)...).Query("SELECT current_user::text")
		got, err := drivertest.Read(t, OpenRedshift, source)
		if err != nil || got.Values[0][0] != user || strings.ReplaceAll(asked, db.Name, "DB") != want {
			t.Errorf("%s: signed in as %q, %v, after asking %s", settings, got.Values, err, asked)
		}
	}
	for settings, cause := range map[string]string{
		"cluster_id forbidden": "PermissionError: AWS gave no login to redshift: AccessDenied no; " +
			"allow redshift:GetClusterCredentialsWithIAM",
		"cluster_id c access_key_id EXPIRED secret_access_key s": "AuthenticationError",
		"":                       "add cluster_id or workgroup",
		"iam false cluster_id c": "add iam=true",
	} {
		_, err := OpenRedshift(t.Context(), iam.With(strings.Fields(settings)...).Connection)
		drivertest.CheckFault(t, err, model.Unreachable, cause)
	}
	for host, want := range map[string]string{
		"shop.c1x.ap-south-1.redshift.amazonaws.com": "ap-south-1 redshift " +
			"Action=GetClusterCredentialsWithIAM&ClusterIdentifier=shop&",
		"shop.1234.sa-east-1.redshift-serverless.amazonaws.com": "sa-east-1 redshift-serverless " +
			`RedshiftServerless.GetCredentials{"workgroupName":"shop"}`,
	} {
		params, err := withIAM(t.Context(), map[string]string{"iam": "true", "host": host}) // which never dials it
		if err != nil || !strings.HasPrefix(asked, want) || params["sslmode"] != "require" {
			t.Errorf("%s: asked %s, %v", host, asked, err)
		}
	}
}

func TestRedshiftReadsADatashareAndStillWritesNothing(t *testing.T) {
	db := testdb.Redshift(t)
	db.Exec(t, `CREATE FUNCTION incorporate() RETURNS int LANGUAGE plpgsql AS $$ BEGIN
			IF current_setting('transaction_read_only')::bool THEN
				RAISE 'Failed to incorporate external table "s"."t" into local catalog. Error=transaction is read-only';
			END IF;
			INSERT INTO log VALUES (1);
			RETURN 7;
		END $$;
		CREATE TABLE log (n int); CREATE VIEW shared AS SELECT incorporate() AS id;
		CREATE FUNCTION scribble() RETURNS int LANGUAGE sql AS 'INSERT INTO log VALUES (1) RETURNING n'`)
	if got, err := drivertest.Read(t, OpenRedshift, db.Table("shared")); err != nil || got.Values[0][0] != "7" {
		t.Errorf("got %q, %v", got.Values, err)
	}
	_, err := drivertest.Read(t, OpenRedshift, db.Query("SELECT scribble()"))
	drivertest.CheckFault(t, err, model.Unreachable, "read-only")
	db.Await(t, "SELECT count(*) FROM log", 0)
}

func TestRedshiftSendsDatesAndTimesAsText(t *testing.T) {
	db := testdb.Redshift(t)
	source := db.Query(`SELECT d::date, t::time FROM (VALUES ('2031-05-06', '01:02:03.000004'), ('1969-12-31', '24:00'),
		('0044-03-15 BC', '00:00'), ('294276-12-31', NULL), ('infinity', NULL), ('-infinity', NULL)) v (d, t)`)
	got, err := drivertest.Read(t, OpenRedshift, source)
	want, _ := drivertest.Read(t, Open, source)
	if err != nil || len(got.Values) != 6 || fmt.Sprint(got.Values) != fmt.Sprint(want.Values) {
		t.Errorf("got %q, %v; in binary they are %q", got.Values, err, want.Values)
	}
}
