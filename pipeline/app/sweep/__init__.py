"""Running a plan: its folder, its jobs and their processes, its report and its MLflow runs."""
