package cli_test

import (
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// pageDriver uses the report in a frame, as a person would, and prints what it sees.
const pageDriver = `<link rel="icon" href="data:,"><iframe src="report.html" width="400"></iframe><script>
onload = () => {
	const page = frames[0].document, seen = [];
	const look = () => {
		const rows = [...page.querySelectorAll(".changed-rows tbody tr")].filter((row) => row.checkVisibility());
		seen.push(rows.length + " from " + rows[0]?.cells[0].textContent);
	};
	const type = (text) => {
		page.getElementById("filter").value = text;
		page.getElementById("filter").dispatchEvent(new Event("input"));
	};
	look();
	for (const _ of [1, 2, 3]) { page.querySelector(".next").click(); look(); }
	type("NEW 42"); look();
	seen.push(page.querySelector(".changed-rows tr:not([hidden]) ins").textContent);
	type("no such text"); look();
	type("");
	seen.push("images " + page.images.length, "title " + page.title);
	seen.push("too wide " + (page.documentElement.scrollWidth > page.documentElement.clientWidth));
	seen.push("bar " + (page.querySelector(".track span").offsetWidth > 10));
	document.body.innerHTML = "<output></output>";
	document.querySelector("output").textContent = seen.join("; ");
};
</script>`

func TestHTMLReportInChromium(t *testing.T) {
	chromium, dir := need(t, "DRIFTLINE_TEST_CHROMIUM"), t.TempDir()
	const markup = "</script><img src=x onerror=document.title=1>"
	for _, side := range []string{"old", "new"} {
		rows := []byte("id," + markup + "\n")
		for id := 1; id <= 60; id++ {
			rows = fmt.Appendf(rows, "%d,%s %d%s\n", id, side, id, markup)
		}
		writeProjectFile(t, filepath.Join(dir, side+".csv"), string(rows))
	}
	writeProjectFile(t, filepath.Join(dir, "index.html"), pageDriver)
	run := exec.CommandContext(t.Context(), builtBinary(t), "run", "old.csv", "new.csv", "-k", "id", "--html",
		"report.html")
	run.Dir = dir
	output, err := run.CombinedOutput()
	if run.ProcessState.ExitCode() != 1 {
		t.Fatalf("%v\n%s", err, output)
	}

	want := strings.Join([]string{
		"25 from 1", "25 from 26", "10 from 51", "10 from 51", "1 from 42", `"new 42` + markup + `"`,
		"0 from undefined",
		"images 0", "title driftline: FAILED", "too wide false", "bar true",
	}, "; ")
	if got := driveInChromium(t, chromium, dir); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// signOffDriver is pageDriver for the page of a migration.
const signOffDriver = `<link rel="icon" href="data:,"><iframe src="report.html" width="400"></iframe><script>
onload = () => {
	const page = frames[0].document, ledger = page.querySelector(".ledger"), seen = [];
	const rows = () => [...ledger.querySelectorAll("tbody tr")].filter((row) => row.checkVisibility());
	const scrolls = () => seen.push("scrolls " + (ledger.scrollHeight > ledger.clientHeight));
	seen.push(rows().length + " from " + rows()[0].cells[0].textContent);
	scrolls();
	page.querySelector(".show-all").click();
	scrolls();
	page.getElementById("only-differences").click();
	seen.push(rows().map((row) => row.cells[0].textContent).join(" "));
	const link = ledger.querySelectorAll("a")[1];
	link.click();
	seen.push("open " + [...page.querySelectorAll("details[open] > summary code")].map((name) => name.textContent));
	seen.push("too wide " + (page.documentElement.scrollWidth > page.documentElement.clientWidth));
	document.body.innerHTML = "<output></output>";
	document.querySelector("output").textContent = seen.join("; ");
};
</script>`

func TestSignOffPageInChromium(t *testing.T) {
	chromium, dir := need(t, "DRIFTLINE_TEST_CHROMIUM"), t.TempDir()
	var tables strings.Builder
	for i := range 32 {
		fmt.Fprintf(&tables, "CREATE TABLE t%d (id INTEGER PRIMARY KEY, v TEXT);", i)
	}
	changeSQLite(t, filepath.Join(dir, "old.sqlite"), "BEGIN;"+tables.String()+"COMMIT")
	for i := 6; i <= 9; i++ {
		fmt.Fprintf(&tables, "INSERT INTO t%d VALUES (1, 'new');", i)
	}
	changeSQLite(t, filepath.Join(dir, "new.sqlite"), "BEGIN;"+tables.String()+"ALTER TABLE t3 DROP v; COMMIT")
	writeProjectFile(t, filepath.Join(dir, "index.html"), signOffDriver)
	runIn(t, dir, 1, "diff old.sqlite#* new.sqlite#* --html report.html")
	const want = "32 from t6; scrolls true; scrolls false; t6 t7 t8 t9 t3; open t7; too wide false"
	if got := driveInChromium(t, chromium, dir); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// driveInChromium opens a folder's index.html, and returns what its script saw.
func driveInChromium(t *testing.T, chromium, dir string) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" && r.URL.Path != "/report.html" {
			t.Errorf("the page asked for %s", r.URL)
		}
		http.FileServer(http.Dir(dir)).ServeHTTP(w, r)
	}))
	defer server.Close()
	dom, err := exec.CommandContext(t.Context(), chromium, "--headless", "--no-sandbox", "--disable-gpu",
		"--disable-background-networking",
		"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--user-data-dir="+filepath.Join(scratch, "chromium"), "--dump-dom", server.URL).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		t.Fatalf("%v\n%s", err, exit.Stderr)
	}
	seen := regexp.MustCompile(`<body><output>(.*)</output>`).FindSubmatch(dom)
	if seen == nil {
		t.Fatalf("the script did not finish: %v\n%s", err, dom)
	}
	return html.UnescapeString(string(seen[1]))
}
