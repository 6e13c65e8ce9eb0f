package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"quern/internal/local"
	"quern/internal/runtimes"
	"quern/planner"
	"quern/sqlstep"
)

const howToConnectModel = "To connect a model, set OPENAI_BASE_URL, OPENAI_API_KEY and QUERN_MODEL for any OpenAI-compatible server, " +
	"or QUERN_MODEL_FILE to a GGUF file. A server's operator can also connect one under Admin, Models"

// defaultDataDir is where Quern keeps what cannot be downloaded again.
func defaultDataDir() string {
	if dir := os.Getenv("QUERN_DATA_DIR"); dir != "" {
		return dir
	}
	if os.Geteuid() == 0 {
		return "/var/lib/quern"
	}
	home, _ := os.UserHomeDir() // With no home, the path is relative.
	return filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "quern")
}

// startPrivatePostgres joins the one server that all commands on a data directory share.
func startPrivatePostgres(ctx context.Context, dataDir string, progress io.Writer) (*local.PostgresServer, error) {
	return local.StartPostgres(ctx, local.PostgresOptions{Dir: filepath.Join(dataDir, "postgres"), Progress: progress})
}

// sourceOptions are the operator's settings for every source.
func sourceOptions() sqlstep.Options {
	return sqlstep.Options{AllowedFunctions: envList("QUERN_ALLOWED_FUNCTIONS")}
}

// modelSettings is what the environment says about the model.
type modelSettings struct {
	baseURL, apiKey, name, file string
	contextTokens, replyTokens  int
	inputPrice, outputPrice     float64
	timeout                     time.Duration
	vision, small, localAllowed bool
}

func readModelSettings() (modelSettings, error) {
	value := func(name string) string { return strings.TrimSpace(os.Getenv(name)) }
	s := modelSettings{
		baseURL: value("OPENAI_BASE_URL"), apiKey: value("OPENAI_API_KEY"), name: value("QUERN_MODEL"), file: value("QUERN_MODEL_FILE"),
	}
	var visionErr, localErr error
	s.vision, visionErr = envSwitch("QUERN_MODEL_VISION", false)
	s.localAllowed, localErr = envSwitch("QUERN_LOCAL_MODEL", true)
	if text := value("QUERN_MODEL_CONTEXT"); text != "" {
		if s.contextTokens, _ = strconv.Atoi(text); s.contextTokens < 4096 || s.contextTokens > 100_000_000 {
			return s, fmt.Errorf("QUERN_MODEL_CONTEXT is %q; it must be the model's context in tokens, at least 4096", text)
		}
	}
	if text := value("QUERN_MODEL_TIMEOUT"); text != "" {
		seconds, _ := strconv.Atoi(text)
		if seconds < 1 || seconds > 86_400 {
			return s, fmt.Errorf("QUERN_MODEL_TIMEOUT is %q; it must be the seconds that one reply may take, from 1 to 86400", text)
		}
		s.timeout = time.Duration(seconds) * time.Second
	}
	return s, errors.Join(visionErr, localErr, s.readTraits(value), s.validate())
}

func (s *modelSettings) readTraits(value func(name string) string) error {
	if text := value("QUERN_MODEL_REPLY"); text != "" {
		if s.replyTokens, _ = strconv.Atoi(text); s.replyTokens < 256 || s.contextTokens > 0 && s.replyTokens > s.contextTokens/2 {
			return fmt.Errorf("QUERN_MODEL_REPLY is %q; it must be the most tokens of a reply, from 256 to half the context", text)
		}
	}
	for name, price := range map[string]*float64{"QUERN_MODEL_INPUT_PRICE": &s.inputPrice, "QUERN_MODEL_OUTPUT_PRICE": &s.outputPrice} {
		var err error
		*price, err = strconv.ParseFloat(cmp.Or(value(name), "0"), 64)
		if inRange := *price >= 0 && *price <= 100_000; err != nil || !inRange {
			return fmt.Errorf("%s is %q; it must be the US dollars that a million tokens cost, such as 0.15", name, value(name))
		}
	}
	var err error
	s.small, err = envSwitch("QUERN_MODEL_SMALL", !s.remote())
	return err
}

func (s modelSettings) validate() error {
	address, err := url.Parse(s.baseURL)
	switch {
	case s.baseURL != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		return errors.New("OPENAI_BASE_URL must be a URL such as http://127.0.0.1:11434/v1")
	case s.baseURL != "" && s.file != "":
		return errors.New("both OPENAI_BASE_URL and QUERN_MODEL_FILE are set; unset one")
	case s.file != "" || s.baseURL != "":
		return nil
	case s.name != "" && s.apiKey == "":
		return errors.New("QUERN_MODEL is set, but neither OPENAI_BASE_URL nor OPENAI_API_KEY says where it runs")
	case s.name == "" && s.apiKey != "":
		// Many shells export the key for other programs, which is no consent to send data there.
		return errors.New("OPENAI_API_KEY is set but QUERN_MODEL is not; name a model to use OpenAI, or unset the key to use the local model")
	}
	return nil
}

func envSwitch(name string, fallback bool) (bool, error) {
	switch text := strings.TrimSpace(os.Getenv(name)); strings.ToLower(text) {
	case "":
		return fallback, nil
	case "on", "true", "yes", "1":
		return true, nil
	case "off", "false", "no", "0":
		return false, nil
	default:
		return false, fmt.Errorf("%s is %q; it must be on or off", name, text)
	}
}

func (s modelSettings) remote() bool { return s.file == "" && (s.baseURL != "" || s.apiKey != "") }

// connect returns the options of the configured model, after starting it if it is local. stop is never nil.
func (s modelSettings) connect(ctx context.Context, progress io.Writer) (options planner.ModelOptions, stop func(), err error) {
	options = planner.ModelOptions{Timeout: s.timeout, ReplyTokens: s.replyTokens, Small: s.small, InputPrice: s.inputPrice, OutputPrice: s.outputPrice}
	if s.remote() {
		options.BaseURL, options.APIKey, options.Name, options.Vision = s.baseURL, s.apiKey, s.name, s.vision
		options.ContextChars = runtimes.PromptChars(s.contextTokens, s.replyTokens)
		return options, func() {}, nil
	}
	if !s.localAllowed && s.file == "" {
		return options, func() {}, errors.New("there is no model, as QUERN_LOCAL_MODEL is off. " + howToConnectModel)
	}
	var template []byte
	if path := os.Getenv("QUERN_MODEL_TEMPLATE"); path != "" {
		if template, err = os.ReadFile(path); err != nil {
			return options, func() {}, fmt.Errorf("read QUERN_MODEL_TEMPLATE: %w", err)
		}
	}
	server, err := local.StartModel(ctx, local.ModelOptions{
		File: s.file, Template: string(template), Program: os.Getenv("QUERN_LLAMA_SERVER"), ContextTokens: s.contextTokens, Progress: progress,
	})
	if err != nil {
		return options, func() {}, fmt.Errorf("there is no model: %w. %s", err, howToConnectModel)
	}
	options.BaseURL, options.APIKey, options.Name = server.BaseURL, server.APIKey, server.Name
	options.ContextChars = runtimes.PromptChars(server.ContextTokens, s.replyTokens)
	return options, server.Stop, nil
}

// openModel returns the model that the environment names, or else the local one, which may take
// minutes to download. stop is never nil.
func openModel(ctx context.Context, progress io.Writer) (model *planner.Model, stop func(), err error) {
	settings, err := readModelSettings()
	if err != nil {
		return nil, func() {}, err
	}
	options, stop, err := settings.connect(ctx, progress)
	if err != nil {
		return nil, stop, err
	}
	return planner.NewModel(options), stop, nil
}
