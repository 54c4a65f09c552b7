"""Times Tacit beside its peers and the machine's limits. docs/performance.md has the method and the figures."""
