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
	want := strings.Join([]string{
		"25 from 1", "25 from 26", "10 from 51", "10 from 51", "1 from 42", `"new 42` + markup + `"`,
		"0 from undefined",
		"images 0", "title driftline: FAILED", "too wide false", "bar true",
	}, "; ")
	if m := regexp.MustCompile(`<body><output>(.*)</output>`).FindSubmatch(dom); m == nil ||
		html.UnescapeString(string(m[1])) != want {
		t.Errorf("want %s\n%v\n%s", want, err, dom)
	}
}
