// Package nocache keeps Snowflake's client from creating ~/.cache/snowflake,
// which it does on Linux when a program that links it starts.
//
// The client does that while it initialises a variable, so no call of ours can come
// in time. But the language initialises the packages that are ready in the order of
// their paths. This one needs only os and its path sorts before the client's, so it
// runs first. A test of the program holds that, should the module be renamed.
package nocache

import "os"

const variable = "SF_TEMPORARY_CREDENTIAL_CACHE_DIR"

var wasUnset = os.Getenv(variable) == ""

func init() {
	if wasUnset {
		_ = os.Setenv(variable, "/proc/self") // a folder that exists, and in which nothing can be kept
	}
}

// Restore puts the environment back, once the client has read it.
func Restore() {
	if wasUnset {
		_ = os.Unsetenv(variable)
	}
}
