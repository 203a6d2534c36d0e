"""Each table comes from a formula and a fixed seed. None describes anything real."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl


def payments(rng: np.random.Generator, n: int = 5000) -> pl.DataFrame:
    # Fraud is mostly a stolen account, sometimes tiny charges that test a card, and now and then
    # just like any other payment.
    kind = rng.choice(["ok", "stolen", "test", "hidden"], n, p=[0.96, 0.03, 0.006, 0.004])
    is_stolen, is_test = kind == "stolen", kind == "test"
    amount = rng.lognormal(3.6 + 1.3 * is_stolen - 3 * is_test, 0.8)
    distance = rng.lognormal(2 + 1.6 * is_stolen, 0.9)
    channel = rng.choice(["shop", "online", "atm"], n, p=[0.5, 0.4, 0.1])
    is_online = (is_stolen | is_test) & (rng.random(n) < 0.8)
    return pl.DataFrame(
        {
            "payment_id": [f"P{number:05}" for number in range(1, n + 1)],
            "amount": amount.round(2),
            "hour": rng.normal(14 + 9 * is_stolen, 4.5).astype(int) % 24,
            "channel": np.where(is_online, "online", channel),
            "km_from_home": pl.Series(distance.round(1)).scatter(rng.choice(n, n // 40), None),
            "account_age_days": rng.gamma(2, 400 - 200 * is_stolen).astype(int),
            "failed_attempts": rng.poisson(0.3 + 0.8 * is_stolen + 3 * is_test),
            "new_device": rng.random(n) < 0.1 + 0.5 * is_stolen,
            "status": np.where(kind == "ok", "ok", "fraud"),
        }
    )


def machines(rng: np.random.Generator, n: int = 3000) -> pl.DataFrame:
    heat, shake, wear, load = rng.normal(size=(4, n))
    strains = {
        "overheating": heat + 0.6 * load - 2.0,
        "bearing": shake + 0.7 * wear - 2.5,
        "overload": 1.3 * load + 0.3 * wear - 3.0,
        "healthy": np.zeros(n),
    }
    worst = (np.array(list(strains.values())) + rng.normal(0, 0.2, (4, n))).argmax(axis=0)
    return pl.DataFrame(
        {
            "line": rng.choice(["north", "south", "east"], n),
            "temperature_c": (62 + 7 * heat).round(1),
            "vibration_mm_s": np.exp(1 + 0.35 * shake).round(2),
            "hours_since_service": np.exp(6 + 0.5 * wear).astype(int),
            "torque_nm": (40 + 8 * load).round(1),
            "speed_rpm": (1500 - 90 * load + rng.normal(0, 60, n)).astype(int),
            "fault": np.array(list(strains))[worst],
        }
    )


def river(rng: np.random.Generator, n: int = 2000) -> pl.DataFrame:
    season = rng.choice(["winter", "spring", "summer", "autumn"], n)
    rain, earlier = rng.gamma(0.7, 9, n), rng.gamma(2, 10, n)
    soil = np.clip(25 + earlier + rng.normal(0, 8, n), 5, 100)
    melt = rng.gamma(1, 4, n) * (season == "spring")
    flow = 12 + 0.2 * earlier + (rain + melt) ** 1.2 * soil / 70
    return pl.DataFrame(
        {
            "season": season,
            "rain_mm": rain.round(1),
            "rain_last_week_mm": earlier.round(1),
            "soil_moisture": soil.round(),
            "snowmelt_mm": melt.round(1),
            "flow_m3_s": (flow * rng.lognormal(0, 0.15, n)).round(1),
        }
    )


def loans(rng: np.random.Generator, n: int = 6000) -> pl.DataFrame:
    region = rng.choice(["north", "south", "east", "west"], n, p=[0.4, 0.3, 0.2, 0.1])
    income = rng.lognormal(10.6 - 0.2 * (region == "west"), 0.45).round(-2)
    amount = (income * rng.uniform(0.05, 0.6, n)).round(-2)
    late, used = rng.poisson(0.5, n), rng.beta(2, 3, n)
    # Late payments are a warning mostly in those who are near their credit limit.
    risk = 3 * amount / income - np.log(income / 40_000) + late * (0.2 + 1.5 * (used > 0.6)) - 4.2
    return pl.DataFrame(
        {
            "loan_id": [f"L{number:05}" for number in range(1, n + 1)],
            "opened": np.datetime64("2024-01-01") + np.sort(rng.integers(540, size=n)),
            "region": region,
            "income": income.astype(int),
            "amount": amount.astype(int),
            "late_payments": late,
            "credit_used": used.round(2),
            "defaulted": np.where(rng.logistic(size=n) < risk, "yes", "no"),
        }
    )


def cards(rng: np.random.Generator, n: int = 12_000) -> pl.DataFrame:
    # No row looks like fraud by itself. A stolen card is used in a burst, for more than its owner
    # spends, and a skimmed terminal leaks for ten days.
    n_cards, n_terminals, n_thefts, n_days = 250, 120, 45, 60
    stolen = np.repeat(np.arange(n_thefts), rng.integers(2, 6, n_thefts))
    n_own = n - len(stolen)
    day = rng.integers(n_days, size=n_own) + rng.normal(0.6, 0.17, n_own) % 1
    burst = rng.uniform(0, n_days - 1, n_thefts)[stolen] + rng.exponential(0.03, len(stolen))
    day, is_stolen = np.append(day, burst), np.arange(n) >= n_own
    card = np.append(rng.integers(n_cards, size=n_own), rng.permutation(n_cards)[stolen])
    terminal = rng.integers(n_terminals, size=n)
    since_skimmed = day - rng.uniform(-10, 8 * n_days, n_terminals)[terminal]
    is_skimmed = (since_skimmed >= 0) & (since_skimmed < 10) & (rng.random(n) < 0.8)
    usual = rng.normal(3.4, 0.8, n_cards)[card]
    seconds = (day * 86_400).astype("timedelta64[s]")
    return pl.DataFrame(
        {
            "paid_at": np.datetime_as_string(np.datetime64("2024-03-01T00:00:00") + seconds),
            "card": [f"C{number:03}" for number in card],
            "terminal": [f"T{number:03}" for number in terminal],
            "amount": rng.lognormal(usual + 0.9 * is_stolen, 0.45).round(2),
            "fraud": np.where(is_stolen | is_skimmed, "yes", "no"),
        }
    ).sort("paid_at", maintain_order=True)


class Recipe(NamedTuple):
    make: Callable[[np.random.Generator], pl.DataFrame]
    target: str
    summary: str


RECIPES = {
    "payments": Recipe(payments, "status", "Card payments, of which a few are fraud."),
    "cards": Recipe(cards, "fraud", "A log of payments, where fraud shows in a card's history."),
    "machines": Recipe(machines, "fault", "Sensor readings with three rare kinds of fault."),
    "loans": Recipe(loans, "defaulted", "Loans, of which some are not paid back."),
    "river": Recipe(river, "flow_m3_s", "A river's flow, where the rare floods matter most."),
}
