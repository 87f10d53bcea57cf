"""A folder and a sheet into a study. Up to the plan, nothing here needs Django."""
