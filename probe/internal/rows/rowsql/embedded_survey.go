package rowsql

import (
	"fmt"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/canon"
)

// beforeKeyForm names column i of a side as its rule leaves it.
func beforeKeyForm(i int, operand *compare.Operand) string {
	n := len(operand.Steps)
	if n > 0 && operand.Steps[n-1].Op == compare.OpKeyForm {
		n--
	}
	return stepResult(i, n)
}

// Survey selects the [canon.Evidence] of some columns of a side, which are given by their positions.
func (e *Embedded) Survey(q *Query, name compare.Side, columns []int) string {
	all := Columns(q.plan)
	var evidence []string
	for _, i := range columns {
		meaning := all[i].Match.Meaning
		survey, _ := canon.NewSurvey(meaning)
		examine := e.define("survey", [2]string{meaning.Source.String(), meaning.Target.String()}, embedded.IntegerFunction(
			func(args []string) (int64, bool) { return int64(survey.Examine(args[0])), true }))
		evidence = append(evidence, fmt.Sprintf("coalesce(bit_or(%s(%s)), 0)", examine, beforeKeyForm(i, all[i].On(name))))
	}
	return fmt.Sprintf("SELECT %s\nFROM %s x", list(evidence), q.Side(name))
}

// LossyKeys counts the rows in which key i has a partner only because its conversion loses
// something, and says what that is. The statement is empty if the key can lose nothing.
func (e *Embedded) LossyKeys(q *Query, i int) (statement, loss string) {
	if _, isOnServer := q.dialect.(*Server); isOnServer { // which converts a key exactly, or not at all
		return "", ""
	}
	var counts []string
	for n, name := range BothSides {
		operand := q.plan.Keys[i].On(name)
		last := len(operand.Steps) - 1
		if last < 0 || operand.Steps[last].Key == nil || operand.Type.Kind != model.String {
			continue
		}
		c, side := e.keyConversion(operand.Steps[last].Key, beforeKeyForm(i, operand))
		loss = c.pair.Loss
		if lossy := c.lossy(side); lossy != "" {
			counts = append(counts, fmt.Sprintf("(SELECT count(*) FROM %s x WHERE %s AND v%d IN (SELECT v%[3]d FROM %s y))",
				q.Side(name), lossy, i, q.Side(BothSides[1-n])))
		}
	}
	if counts == nil {
		return "", ""
	}
	return "SELECT " + strings.Join(counts, " + "), loss
}
