"""The mathematics of the mutual subspace methods, shared by the estimators and the live path."""
