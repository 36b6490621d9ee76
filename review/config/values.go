package config

import (
	"fmt"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

func text(into *string) func(string) error {
	return required(into, func(value string) (string, error) {
		if value == "" {
			return "", errEmpty
		}
		return value, nil
	})
}

func oneOf[T ~string](into *T, choices ...T) func(string) error {
	return required(into, func(value string) (T, error) {
		choice := T(strings.ToLower(value))
		if !slices.Contains(choices, choice) {
			return "", fmt.Errorf("%q is not one of %v", value, choices)
		}
		return choice, nil
	})
}

func required[T any](into *T, parse func(string) (T, error)) func(string) error {
	return func(value string) error {
		parsed, err := parse(value)
		if err != nil {
			return err
		}
		*into = parsed
		return nil
	}
}

func optional[T any](into **T, parse func(string) (T, error)) func(string) error {
	return required(into, func(value string) (*T, error) {
		parsed, err := parse(value)
		return &parsed, err
	})
}

func between(least, most int) func(string) (int, error) {
	return func(value string) (int, error) {
		number, err := strconv.Atoi(value)
		if err != nil || number < least || number > most {
			return 0, fmt.Errorf("%q is not a whole number from %d to %d", value, least, most)
		}
		return number, nil
	}
}

func percent(value string) (int, error) {
	return between(0, 100)(strings.TrimSpace(strings.TrimSuffix(value, "%")))
}

// share reads 60, 60% or 0.6, as a percentage.
func share(value string) (int, error) {
	fraction, err := strconv.ParseFloat(value, 64)
	if err == nil && strings.Contains(value, ".") && fraction >= 0 && fraction <= 1 {
		return int(math.Round(100 * fraction)), nil
	}
	return percent(value)
}

func price(value string) (float64, error) {
	dollars, err := strconv.ParseFloat(strings.TrimPrefix(value, "$"), 64)
	if err != nil || !(dollars >= 0 && dollars < 1e6) {
		return 0, fmt.Errorf("%q is not a price such as 0.25", value)
	}
	return dollars, nil
}

// size reads an amount of memory or disk. The minimum rejects a bare number such as 8, which would mean 8 bytes.
func size(value string) (int64, error) {
	const least, most = 1 << 20, 1 << 50
	bytes, err := humanize.ParseBytes(value)
	if err != nil || bytes < least || bytes > most {
		return 0, fmt.Errorf("%q is not a size such as 8 GB", value)
	}
	return int64(bytes), nil
}

func boolean(value string) (bool, error) {
	switch strings.ToLower(value) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%q is not true or false", value)
}

// ParseTimeout reads seconds, or a duration with its unit. 0 means no bound.
func ParseTimeout(value string) (time.Duration, error) {
	for _, unit := range []string{"", "s"} {
		if duration, err := time.ParseDuration(value + unit); err == nil && duration >= 0 {
			return duration, nil
		}
	}
	return 0, fmt.Errorf("%q is not a number of seconds or a duration such as 90s or 10m", value)
}

// list splits at commas, except those inside a pattern's {a,b}.
func list(value string) []string {
	depth := 0
	var items []string
	for _, item := range strings.FieldsFunc(value, func(r rune) bool {
		depth += strings.Count(string(r), "{") - strings.Count(string(r), "}")
		return r == '\n' || r == ',' && depth <= 0
	}) {
		item = strings.Trim(item, " \t\"'")
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

func unquote(value string) string {
	for _, quote := range []string{`"`, `'`} {
		if strings.Count(value, quote) == 2 && strings.HasPrefix(value, quote) && strings.HasSuffix(value, quote) {
			return value[1 : len(value)-1]
		}
	}
	return value
}

// projectFolders reads a list of folders, relative to the project's root.
func projectFolders(value string) (folders []string, _ error) {
	for _, folder := range list(value) {
		if !filepath.IsLocal(folder) || path.Clean(folder) == "." {
			return nil, fmt.Errorf("%q is not a folder inside the project, such as vendor", folder)
		}
		folders = append(folders, path.Clean(folder))
	}
	return folders, nil
}

// absoluteFolders reads a list of absolute paths.
func absoluteFolders(value string) (folders []string, _ error) {
	for _, folder := range list(value) {
		if !filepath.IsAbs(folder) {
			return nil, fmt.Errorf("%q is not an absolute path", folder)
		}
		folders = append(folders, filepath.Clean(folder))
	}
	return folders, nil
}
