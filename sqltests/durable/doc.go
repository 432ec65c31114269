// Package durable tests that a data folder keeps what was acknowledged: through a
// power loss or an error at each file operation, a full disk, damage, a backup and
// a change of version. The reference is an engine in memory that ran undisturbed.
package durable
