package sourceblock

import (
	"errors"
	"strings"

	"driftline/catalog/internal/syntax/form"
	"driftline/model"
)

// catalogEngine returns the engine of a locator's scheme, or "" if that names no catalog.
func catalogEngine(scheme string) model.Engine {
	switch scheme {
	case "iceberg", "iceberg+https", "iceberg+http":
		return model.Iceberg
	case "glue":
		return model.Glue
	}
	return ""
}

func icebergFields(b *builder) form.Fields {
	b.Format = model.FormatIceberg
	return form.Fields{
		form.Bind("table_uri", notEmpty(), &b.location, "The table's folder, URL or metadata file."),
		form.Bind("catalog", notEmpty(), &b.location, "In place of table_uri, the URL of a REST catalog, "+
			"or glue://REGION."),
		form.Bind("table", form.OrNull(tableName("three")), &b.Table, "The table in the catalog, as namespace.table."),
		b.params("catalog_options", "", "Properties of the catalog, such as warehouse, token or credential. "+
			"They are never printed."),
		option(b, "snapshot_id", form.Integer(0), stateDoc),
		b.params("storage_options", storagePrefix, storageDoc),
	}
}

// storagePrefix keeps storage options apart from a catalog's own.
const storagePrefix = "storage."

func finishIceberg(b *builder, c form.Cursor) {
	switch hasCatalog := c.Key("catalog").IsSet(); {
	case hasCatalog && c.Key("table_uri").IsSet():
		c.Fail("needs exactly one of table_uri and catalog")
	case hasCatalog && b.Table == nil:
		c.Key("table").Fail("is required with catalog, as in sales.orders")
	case hasCatalog:
		if err := b.setCatalog(); err != nil {
			c.Key("catalog").Fail("%v", err)
		}
	case b.Table != nil || c.Key("catalog_options").IsSet():
		c.Key("catalog").Fail("is required with table or catalog_options")
	case b.location == "":
		c.Key("table_uri").Fail("is required")
	default:
		options := b.Connection.Params
		b.Connection.Params = map[string]string{}
		for name, value := range options {
			b.setParam(strings.TrimPrefix(name, storagePrefix), value)
		}
		finishLake(b, c)
	}
}

// setCatalog makes the location the source's connection. A URL's settings are properties of the catalog.
func (b *builder) setCatalog() error {
	scheme, rest, _ := cutScheme(b.location)
	if scheme == "http" || scheme == "https" {
		scheme = "iceberg+" + scheme
	}
	if b.Connection.Engine = catalogEngine(scheme); b.Connection.Engine == "" {
		return errors.New("must start with https://, http:// or glue://")
	}
	params, err := serverParams(b.Connection.Engine, rest, "")
	if err != nil {
		return err
	} else if params["host"] == "" && b.Connection.Engine == model.Iceberg {
		return errors.New("needs a host")
	}
	for name, value := range params {
		b.setParam(name, value)
	}
	if scheme == "iceberg+http" {
		b.setParam("protocol", "http")
	}
	b.Format = "" // so that it equals the source that a listing of the catalog gives
	return nil
}

// catalogLocator names a table of a catalog. All segments but the last are the levels of its namespace.
func catalogLocator(written, fragment string, env Env) (Locator, error) {
	if strings.Count(fragment, ".") > 1 && !strings.ContainsAny(fragment, `"$`) {
		last := strings.LastIndex(fragment, ".")
		fragment = `"` + fragment[:last] + `"` + fragment[last:]
	}
	block := Block{}.with("type", "iceberg").with("catalog", written)
	locator, err := databaseLocator(block, fragment, env)
	if err != nil && fragment == "" || err == nil && len(locator.Source.Table) == 1 {
		if _, err := block.with("table", "any").Source(env); err != nil {
			return Locator{}, err
		}
		return Locator{}, errors.New("is a catalog, so name a table with its namespace after #, as in #sales.orders")
	}
	return locator, err
}
