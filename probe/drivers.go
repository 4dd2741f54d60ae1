package probe

import (
	"driftline/model"
	"driftline/probe/internal/driver"
)

func builtinDrivers() map[model.Engine]driver.Opener {
	return map[model.Engine]driver.Opener{}
}
