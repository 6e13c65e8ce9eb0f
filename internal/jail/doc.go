// Package jail confines process trees on Linux.
//
// A [Zygote] is a program that runs in namespaces of its own, on a read-only [Root], and forks a [Jail] on request.
// The zygote is trusted, and so is its child until it has reported in. From then on, whatever a jail sends is hostile:
// time, memory and the fate of the process are read from the kernel.
//
// # The zygote's protocol
//
// Descriptor 3 is a SEQPACKET socket, and [FilterPath] holds the seccomp program that children must load.
//
//	zygote → host   "ready"
//	host → zygote   "spawn" with descriptors: channel, status, then one for each cgroup
//	zygote → status "forked" with the child's pidfd; later the child's exit code, negative for a signal
//	child → cgroups "0", which joins them
//	child → channel "+" with the tmpfs context and mount of its scratch space
//	child → channel "+" once its filter is loaded; in place of either, "-" and the reason it failed
//
// The zygote is the first process of its PID namespace and exits when descriptor 3 closes. So when the host or the
// zygote dies, the kernel ends every jail.
package jail
