package confine

import (
	"os"
	"testing"
)

func TestLinksAreFollowedBeforeTheCheck(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, folder := range []string{"root/sub", "root2", "outside/deep"} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{
		"root/out":      "../outside/deep",
		"root/in":       "sub",
		"root/dangling": "../outside/new",
		"root/loop":     "loop",
		"alias":         "root",
	} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	ctx := To(t.Context(), "alias")
	for path, allowed := range map[string]bool{
		"root": true, "root/new/file": true, "root/in/*.csv": true, "alias/sub/../a": true,
		"root2/a": false, "root/../outside": false, "root/out/a": false, "root/out/../a": false,
		"root/dangling/a": false,
		"root/loop":       false, "root/new/../out/a": false, "root/*/../../outside/a": false,
	} {
		if err := Check(ctx, path); (err == nil) != allowed {
			t.Errorf("%s: %v", path, err)
		}
	}
	if Check(t.Context(), "outside") != nil || Check(Widen(ctx, "outside"), "outside/a") != nil ||
		Check(To(t.Context()), "root") == nil {
		t.Error("only a confined context refuses, and it refuses all that it was not given")
	}
}
