"""What hosted judges and served models share: clients, a limit on requests in flight, retries and redaction."""
