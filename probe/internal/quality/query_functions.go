package quality

import (
	"regexp"
	"strings"
	"sync"
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// writingWords can make a statement that starts as a SELECT write.
var writingWords = wordSet("insert update delete merge into outfile dumpfile drop alter create truncate procedure")

var lockingWords = wordSet("update share no key")

// knownFunctions has the keywords that a parenthesis may follow, the types that take a size, and the
// functions that only compute, on any engine.
var knownFunctions = wordSet(`
	select from where and or not in exists on using join lateral as by having qualify over filter within group
	case when then else between like ilike rlike regexp similar to is all any some distinct union intersect except
	exclude values row array struct map tuple interval limit offset rollup cube sets materialized zone div with
	cast try_cast safe_cast convert decimal numeric number varchar char character varying float timestamp
	timestamptz time datetime date string nullable

	count count_if countif count_big sum sumif avg avgif mean min minif max maxif median mode stddev stddev_pop
	stddev_samp stddevpop stddevsamp variance var_pop var_samp varpop varsamp corr covar_pop covar_samp skewness
	kurtosis percentile percentile_cont percentile_disc percentile_approx quantile quantile_cont quantile_disc
	quantileexact uniq uniqexact bool_and bool_or logical_and logical_or booland_agg boolor_agg every any_value
	arbitrary min_by max_by arg_min arg_max argmin argmax string_agg listagg group_concat grouparray collect_list
	collect_set list total grouping product entropy mad
	row_number rank dense_rank percent_rank cume_dist ntile lag lead first last first_value last_value nth_value

	coalesce nullif ifnull isnull isnotnull nvl nvl2 if iif iff multiif decode greatest least zeroifnull nullifzero
	num_nulls num_nonnulls typeof pg_typeof try equal_null
	abs ceil ceiling floor round trunc truncate sign mod modulo intdiv power pow sqrt cbrt exp ln log log2 log10 pi
	sin cos tan asin acos atan atan2 degrees radians isnan is_nan isinf is_inf isfinite is_finite safe_divide
	ieee_divide try_divide div0 width_bucket scale gcd

	length len char_length character_length octet_length bit_length byte_length lengthutf8 lower upper lcase ucase
	initcap trim btrim ltrim rtrim lpad rpad left right substr substring mid position strpos instr locate charindex
	replace translate reverse repeat concat concat_ws split split_part string_split string_to_array starts_with
	ends_with startswith endswith contains contains_substr ascii chr unicode md5 sha1 sha2 sha256 hash hex unhex
	encode format printf levenshtein editdistance soundex match empty notempty glob normalize collate

	now current_date current_time current_timestamp localtimestamp getdate sysdate today yesterday curdate
	utc_timestamp age extract epoch epoch_ms year quarter month week day hour minute second dayofweek dayofmonth
	dayofyear weekday weekofyear last_day datediff dateadd datepart datesub timediff timestampdiff timestampadd
	months_between add_months strftime strptime try_strptime julianday unixepoch unix_timestamp from_unixtime
	str_to_date timezone convert_timezone convert_tz make_date make_time make_timestamp make_interval parse_date
	parse_timestamp parse_datetime format_date format_timestamp format_datetime

	unnest explode flatten generate_series generate_array generate_date_array sequence range cardinality size
	element_at transform any_match all_match none_match forall has json jsonb
	parse_json try_parse_json get_json_object`)

// knownFamilies matches the families of such functions.
var knownFamilies = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i:(?:list|array|map|struct|regexp|jsonb?|date|datetime|time|timestamp|` +
		`to|try_to|approx|regr|bit)_\w+)$|^(?:to|array|date|JSON)[A-Z]\w+$`)
})

func isKnownFunction(name string) bool {
	lower := strings.ToLower(name)
	runsSQL := strings.Contains(lower, "sql") || strings.Contains(lower, "query") || strings.Contains(lower, "file")
	return knownFunctions[lower] || knownFamilies().MatchString(name) && !runsSQL
}
