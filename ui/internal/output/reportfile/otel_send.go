package reportfile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

// A Collector is where OpenTelemetry's variables say that metrics go.
type Collector struct {
	endpoint string
	headers  map[string]string
	timeout  time.Duration
}

// exporterSetting prefers the variable for metrics to the one for every signal.
func exporterSetting(name string) (variable, value string) {
	for _, variable = range []string{"OTEL_EXPORTER_OTLP_METRICS_" + name, "OTEL_EXPORTER_OTLP_" + name} {
		if value = strings.TrimSpace(os.Getenv(variable)); value != "" {
			break
		}
	}
	return variable, value
}

// CollectorFromEnvironment contacts nothing. An error shows no variable's value.
func CollectorFromEnvironment() (Collector, error) {
	var c Collector
	variable, endpoint := exporterSetting("ENDPOINT")
	c.endpoint = endpoint
	if !strings.Contains(variable, "METRICS") {
		c.endpoint = strings.TrimRight(cmp.Or(endpoint, "http://localhost:4318"), "/") + "/v1/metrics"
	}
	if u, err := url.Parse(c.endpoint); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return c, fmt.Errorf("%s must be an http:// or https:// URL", variable)
	}
	if variable, protocol := exporterSetting("PROTOCOL"); protocol != "" && protocol != "http/json" {
		return c, fmt.Errorf("%s must be http/json, the one protocol that driftline sends", variable)
	}
	variable, timeout := exporterSetting("TIMEOUT")
	milliseconds, err := strconv.ParseUint(cmp.Or(timeout, "10000"), 10, 31)
	c.timeout = time.Duration(milliseconds) * time.Millisecond
	if err != nil || milliseconds == 0 {
		return c, fmt.Errorf("%s must be a whole number of milliseconds above 0", variable)
	}
	variable, headers := exporterSetting("HEADERS")
	var ok bool
	if c.headers, ok = parsePairs(headers); !ok {
		return c, fmt.Errorf("%s must be name=value pairs between commas", variable)
	}
	return c, nil
}

// Send posts metrics once. It follows no redirect, which could carry the headers elsewhere.
func (c Collector) Send(ctx context.Context, metrics []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint,
		bytes.NewReader(bytes.TrimSpace(metrics)))
	if err != nil {
		return err
	}
	for name, value := range c.headers {
		request.Header.Set(name, value)
	}
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{Timeout: c.timeout, CheckRedirect: func(*http.Request, []*http.Request) error {
		return http.ErrUseLastResponse
	}}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // without the URL, which may hold a token
	} else if err == nil {
		defer response.Body.Close()
		if response.StatusCode/100 == 2 {
			return nil
		}
		err = fmt.Errorf("it answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return fmt.Errorf("cannot send metrics to %s: %w", request.URL.Host, err)
}
