"""Why a model is wrong at one input."""
