"""Compare models and trajectories with a prediction."""
