// Package e2e tests bin/quern as real processes: replicas, signals, crashes, backups and a soak.
// `make test` builds the program first.
package e2e
