"""Models of the daily number of reported results."""
