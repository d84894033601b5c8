"""Settings, tables and benchmark files, turned into one frozen, validated Scenario."""
