"""What a trace tells of a schedule: overlap, idle time, imbalance and the critical path."""
