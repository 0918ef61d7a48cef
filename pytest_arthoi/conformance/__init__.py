"""The suite that proves an evaluator: worked cases, laws, agreement, scenarios and goldens."""
