"""Plain data: traces, policies, results and errors."""
