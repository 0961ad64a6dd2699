"""Who may do what, written out by hand so that it can disagree with the code."""

OWNER = {"owner"}
WRITERS = OWNER | {"analyst"}
REVIEWERS = OWNER | {"reviewer"}
CONTRIBUTORS = WRITERS | REVIEWERS
MEMBERS = CONTRIBUTORS | {"viewer"}
SIGNED_IN = MEMBERS | {"outsider", "former member"}
ANY_TOKEN = SIGNED_IN | {"token for another experiment"}
ANYONE = ANY_TOKEN | {"anonymous"}

#: Members may read, and owners and analysts may write, except as follows. The first line that names a route counts,
#: and a name covers both the page and the API route. The package that is asked for is the one with rows in it.
WHO_MAY = {
    "read": [
        (ANYONE, "healthz readyz published-key schema docs experiments:join experiments:welcome"),
        (ANYONE, "evidence:shared evidence:shared-report evidence:shared-prepare evidence:shared-package"),
        (ANY_TOKEN, "evidence:experiments experiments:experiments experiments:new experiments:account reviews:inbox"),
        (SIGNED_IN, "experiments:tokens"),
        (CONTRIBUTORS, "tables:rows tables:row tables:download api:tables:table tables:selection tables:upload"),
        (CONTRIBUTORS, "folds:file folds:splits audit:profile evidence:package"),
        (CONTRIBUTORS, "predictors:serving predictors:serving-checks predictors:serving-check"),
        (WRITERS, "tables:decide tables:revise tables:duplicates tables:derivation plans:edit runs:new runs:upload"),
        (WRITERS, "predictors:start predictors:new predictors:import"),
        (WRITERS, "release:request release:request-labels release:check"),
        ({"analyst"}, "predictors:import-preview"),
        (OWNER, "experiments:settings experiments:invitations"),
        (OWNER, "evidence:links evidence:make-link evidence:publish evidence:withdraw"),
    ],
    "write": [
        (ANYONE, "healthz readyz published-key experiments:welcome evidence:shared-prepare evidence:shared-package"),
        (ANY_TOKEN, "reviews:inbox"),
        (SIGNED_IN, "experiments:new experiments:experiments api:experiments:join"),
        (ANYONE, "experiments:join"),
        (SIGNED_IN, "experiments:account experiments:preferences experiments:tokens"),
        (MEMBERS, "evidence:copy evidence:copies api:evidence:package predictors:read-back"),
        (CONTRIBUTORS, "evidence:package predictors:serving predictors:serving-checks"),
        (CONTRIBUTORS, "tables:upload tables:source tables:inspect tables:datasets tables:dataset"),
        (
            CONTRIBUTORS,
            "audit:again audit:audit reviews:comment reviews:comments predictors:comment predictors:comments",
        ),
        (REVIEWERS, "reviews:proposal reviews:reviews"),
        (OWNER, "experiments:experiment experiments:settings experiments:people experiments:members"),
        (OWNER, "experiments:change-role experiments:invite experiments:revoke-invitation"),
        (OWNER, "experiments:invitations experiments:invitation"),
        (OWNER, "evidence:make-link evidence:revoke-link evidence:links evidence:link evidence:publish"),
        (OWNER, "evidence:call-off evidence:publication evidence:withdraw evidence:withdrawal"),
        # In this scene the analyst wrote the open proposal, asked for the release and holds the token.
        ({"analyst"}, "reviews:withdraw release:release experiments:revoke-token experiments:token"),
        (WRITERS, "api:predictors:import-preview"),
        ({"analyst"}, "predictors:import-preview"),
        # The member in the address is the reviewer, who may leave.
        (REVIEWERS, "experiments:remove DELETE:experiments:member"),
        (OWNER, "experiments:member"),
    ],
}
