package probe

import (
	"driftline/model"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/files"
)

func builtinDrivers() map[model.Engine]driver.Opener {
	return map[model.Engine]driver.Opener{
		model.Files: files.Open,
	}
}
