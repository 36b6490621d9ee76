// Package tuning names the settings that say how a model is asked for findings.
// Package config reads them and package ask follows them, so neither has to import the other.
package tuning
