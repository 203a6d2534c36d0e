"""Make twelve tables with identifiers, many-valued categories or free text from public files.

python -m benchmarks.quality.company RAW_FOLDER DATA_FOLDER

docs/benchmarks/quality.md says where each file comes from.
"""

import sys
from pathlib import Path

import pandas as pd


def read(path):
    return pd.read_csv(path, low_memory=False, na_values="?")


def labelled(frame, is_rare, *dropped):
    return frame.drop(columns=list(dropped)).assign(target=is_rare.astype(int))


def top_tenth(values):
    return values > values.quantile(0.9)


def access(raw):
    frame = read(raw / "amazon_access.csv")
    return labelled(frame, frame["ACTION"] == 0, "ACTION")


def praise(raw):
    frame = read(raw / "Tweets.csv")
    kept = frame[["airline", "name", "retweet_count", "text", "tweet_location", "user_timezone"]]
    return labelled(kept, frame["airline_sentiment"] == "positive")


def baskets(raw):
    """A row for each basket: its totals, and its two dearest products."""
    products = read(raw / "products.csv").sort_values("cash_price", ascending=False, kind="stable")
    by_basket = products.groupby("basket_ID")
    frame = read(raw / "baskets.csv").set_index("ID")
    frame["total"], frame["products"] = by_basket["cash_price"].sum(), by_basket.size()
    for at in range(2):
        frame = frame.join(by_basket.nth(at).set_index("basket_ID").add_suffix(f"_{at + 1}"))
    return labelled(frame, frame["fraud_flag"] == 1, "fraud_flag")


def listings(raw):
    frame = read(raw / "AB_NYC_2019.csv")
    return labelled(frame, top_tenth(frame["price"]), "price", "id", "last_review")


def games(raw):
    frame = read(raw / "videogame_sales.csv")
    kept = frame[["Name", "Platform", "Genre", "Publisher"]]
    return labelled(kept, top_tenth(frame["Global_Sales"]))


def payments(raw):
    frame = read(raw / "open_payments.csv")
    return labelled(frame, frame["status"] == "allowed", "status")


def readmission(raw):
    """Each patient's first stay."""
    frame = read(raw / "diabetic_data.csv").drop_duplicates("patient_nbr")
    return labelled(
        frame, frame["readmitted"] == "<30", "readmitted", "encounter_id", "patient_nbr"
    )


def hate_speech(raw):
    frame = read(raw / "labeled_data.csv")
    return labelled(frame[["tweet", "count"]], frame["class"] == 0)


def bird_strikes(raw):
    frame = read(raw / "birdstrikes.csv")
    damage = "Effect Amount of damage"
    costs = frame.filter(like="Cost")
    return labelled(frame, frame[damage].notna(), damage, "Flight Date", *costs)


def profiles(raw):
    frame = read(raw / "profiles_revised.csv").dropna(subset="job")
    return labelled(frame, frame["job"] == "computer / hardware / software", "job")


def exams(raw):
    frame = read(raw / "Chem97.csv")
    return labelled(frame, frame["score"] == 0, "score", "rownames", "student", "gcsecnt")


def salaries(raw):
    frame = read(raw / "employee_salaries.csv")
    pay = "current_annual_salary"
    return labelled(frame, top_tenth(frame[pay]), pay, "date_first_hired")


DEVELOPMENT = [access, praise, baskets, listings, games, payments]
SET_ASIDE = [readmission, hate_speech, bird_strikes, profiles, exams, salaries]


def main(raw, folder):
    for part, recipes in (("dev", DEVELOPMENT), ("aside", SET_ASIDE)):
        (Path(folder) / part).mkdir(parents=True, exist_ok=True)
        for recipe in recipes:
            frame = recipe(Path(raw))
            frame.to_parquet(Path(folder) / part / f"{recipe.__name__}.parquet", index=False)
            print(recipe.__name__, frame.shape, f"{frame['target'].mean():.1%} rare")


if __name__ == "__main__":
    main(*sys.argv[1:])
