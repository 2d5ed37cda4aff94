"""Which words changed meaning, how, and is it real? Programs start from `lsc_platform.api`."""
