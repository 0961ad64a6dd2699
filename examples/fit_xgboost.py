"""Fit XGBoost under a frozen plan, log its cross-validation, and take the one final score.

FOLDLOCK_URL=... FOLDLOCK_TOKEN=... python fit_xgboost.py EXPERIMENT_ID
"""

import sys

from xgboost import XGBRegressor

from foldlock import Client

experiment = Client().experiment(sys.argv[1])

table = experiment.table(categories=True, in_time=True)
X, y = table[experiment.features()], table[experiment.target()]
model = XGBRegressor(n_estimators=60, max_depth=2, learning_rate=0.1, enable_categorical=True)
run = experiment.log_run(experiment.splits().predict(model, X, y), "XGBoost", model.get_params())
experiment.request_release("It is the plan's only candidate.", run=run, wait=True)
test = experiment.test_predictors(categories=True)
print(experiment.score(experiment.predict(model.fit(X, y), test[X.columns])))
