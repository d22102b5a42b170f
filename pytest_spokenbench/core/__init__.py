"""What every other package builds on: samples, records, settings, errors and the plugin resolver."""
