"""Hidden tests for 07-metrics-calibration."""
