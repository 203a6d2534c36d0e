import polars as pl

from tests.service.support import LINEAR, TREE, assert_problem, customers, upload

COUNTS = dict(customers()["churn"].value_counts().rows())


def test_profile_holds_the_contract_fields_until_it_is_deleted(server, dataset_id):
    profile = server.run("profiles", dataset_id=dataset_id, target="churn", ignore=["spend"])

    assert profile["classes"] == COUNTS
    assert profile["imbalance_ratio"] == COUNTS["no"] / COUNTS["yes"]
    for field in ("example_types", "small_disjuncts", "complexity", "findings"):
        assert profile[field]
    assert {"resampler", "learner", "reason"} <= profile["recommendations"][0].keys()
    listed = server.http.get("/v1/profiles", params={"source_id": dataset_id}).json()["items"]
    assert listed[0]["id"] == profile["id"]
    assert_problem(server.http.get(f"/v1/outliers/{profile['id']}"), 404)
    assert server.http.delete(f"/v1/profiles/{profile['id']}").status_code == 204
    assert_problem(server.http.get(f"/v1/profiles/{profile['id']}"), 404)


def test_resampling_makes_a_dataset_that_training_refuses(server, dataset_id):
    smote = {"name": "smote", "params": {"ratio": 1.0}}

    made = server.run(
        "resamplings", dataset_id=dataset_id, target="churn", resampler=smote, projection=True
    )

    reply = server.http.get(f"/v1/datasets/{made['dataset_id']}/rows?format=parquet")
    rows = pl.read_parquet(reply.content)
    assert (made["before"], made["after"]) == (COUNTS, dict.fromkeys(COUNTS, COUNTS["no"]))
    assert dict(rows["churn"].value_counts().rows()) == made["after"]
    assert rows.columns == [*customers().columns, "_origin", "_parent", "_partner"]
    assert "synthetic" in {point["origin"] for point in made["projection"]["after"]["points"]}
    training = {"dataset_id": made["dataset_id"], "target": "churn"}
    assert_problem(server.http.post("/v1/models", json=training), 422, "pipeline")


def test_outliers_are_ranked_rows_of_the_dataset(server, dataset_id):
    rows = server.run("outliers", dataset_id=dataset_id, target="churn", top=5)["rows"]

    assert [row["rank"] for row in rows[:5]] == [1, 2, 3, 4, 5]
    assert all(customers()["churn"][row["row"] - 1] == row["label"] for row in rows)


def test_comparison_tells_datasets_of_one_name_apart(server, dataset_id):
    ids = [dataset_id, upload(server, customers(seed=5), name="customers.csv")]
    body = {"target": "churn", "pipelines": [LINEAR, TREE], "protocol": "1x2", "ignore": ["spend"]}

    comparison = server.run("comparisons", dataset_ids=ids, **body)

    assert comparison["datasets"] == [f"customers.csv {id}" for id in ids]
    assert (len(comparison["scores"]), len(comparison["ranks"]), len(comparison["tests"])) == (
        4,
        2,
        1,
    )
    twice = server.http.post("/v1/comparisons", json={"dataset_ids": ids * 2, **body})
    assert_problem(twice, 422, "only once")


def test_methods_list_the_catalogue_with_parameters(server):
    query = {"kind": "resampler", "task": "classification"}

    methods = {m["name"]: m for m in server.http.get("/v1/methods", params=query).json()["items"]}

    assert methods["smote"]["params"]["properties"]["k"]["default"] == 5
    assert "kinos" in methods
    assert not {"linear", "smogn"} & set(methods)
