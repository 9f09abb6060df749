"""Sources, tables, findings, data sets and output validation."""
