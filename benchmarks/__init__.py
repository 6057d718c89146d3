"""Times Shadow & Reach beside its baselines. See docs/performance.md."""
