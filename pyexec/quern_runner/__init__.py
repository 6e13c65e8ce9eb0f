"""The Python side of the sandbox: a zygote that forks jails, and the loop that runs steps in one."""
