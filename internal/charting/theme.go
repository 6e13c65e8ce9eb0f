package charting

import _ "embed"

// Theme holds Vega configs by name: "shared", "light" and "dark". The UI imports the same file, so exports look as it does.
//
//go:embed theme.json
var Theme []byte
