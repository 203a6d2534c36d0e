"""The features restated one row at a time, on plain lists, with no index and no running total."""

import math
import statistics

NAN = math.nan


def features_of(definition, log, row):
    return [feature_of(definition, feature, log, row) for feature in definition.features]


def feature_of(definition, feature, log, row):
    keys = [row[name] for name in feature.of or feature.by]
    if None in keys:
        return NAN
    is_label = definition.reads_labels(feature)

    def earlier(by, keys, window, of_labels):
        alike = [other for other in log if [other[name] for name in by] == keys]
        now, delay = row["time"], definition.label_delay
        if of_labels and delay:
            alike = [
                other for other in alike if now - delay - window < other["time"] <= now - delay
            ]
        else:
            alike = [other for other in alike if now - window <= other["time"] < now]
        return sorted(alike, key=lambda other: other["time"])

    def within(span):
        rows = earlier(feature.by, keys, span.window, is_label)
        if span.last and len(rows) > span.last:
            return [other for other in rows if other["time"] >= rows[-span.last]["time"]]
        if span.first and len(rows) > span.first:
            return [other for other in rows if other["time"] <= rows[span.first - 1]["time"]]
        return rows

    def cells(rows, name=feature.number):
        known = [other[name] for other in rows if other[name] is not None]
        if feature.label is None:
            return known
        return [float(cell == definition.classes[feature.label]) for cell in known]

    def partners(by, keys, name):
        rows = earlier(by, keys, feature.span.window, False)
        while len(rows) > feature.span.last:
            rows = [other for other in rows if other["time"] > rows[0]["time"]]
        return {other[name] for other in rows} - {None}

    rows, statistic = within(feature.span), feature.statistic
    if statistic == "count":
        return len(rows)
    if statistic == "pace":
        usual = len(within(feature.baseline)) * feature.span.window / feature.baseline.window
        return (len(rows) / usual if usual else NAN) if rows else 0
    if statistic == "age":
        return row["time"] - rows[0]["time"] if rows else NAN
    if statistic in ("distance", "speed"):
        place = [mean(cells(rows, name)) for name in ("x", "z")]
        distance = math.dist(place, [row["x"], row["z"]])
        return (
            distance
            if statistic == "distance" or not rows
            else distance / (row["time"] - rows[-1]["time"])
        )
    if feature.partner:
        own = partners(feature.by, keys, feature.partner)
        if statistic == "distinct":
            return len(own)
        if statistic == "shared":
            far = ({feature.by[0], feature.partner} - {feature.via}).pop()
            theirs = partners([feature.via], [row[feature.other]], far)
            return NAN if row[feature.other] is None else len(own & theirs)
        records = [cells(earlier([feature.via], [key], feature.span.window, True)) for key in own]
        return mean([mean(record) for record in records if record])
    if statistic.startswith(("since", "known_since")):
        wanted = [0.0] if statistic == "since_other" else [1.0]
        times = [other["time"] for other in rows if cells([other]) == wanted]
        if not times:
            return NAN
        if statistic == "known_since":
            return len(cells([other for other in rows if other["time"] > max(times)]))
        return row["time"] - (min(times) if statistic == "since_earliest" else max(times))
    known, own = cells(rows), NAN if row[feature.number] is None else row[feature.number]
    deviation = statistics.pstdev(known) if len(known) > 1 else NAN
    match statistic:
        case "sum":
            return sum(known)
        case "mean":
            return mean(known)
        case "deviation":
            return deviation
        case "difference":
            return own - mean(known)
        case "ratio":
            return own / mean(known) if mean(known) > 0 else NAN
        case "trend":
            return mean(known) - mean(cells(within(feature.baseline)))
        case "z_score":
            (spread,) = (n.spread for n in definition.numbers if n.column.name == feature.number)
            return (own - mean(known)) / (deviation + spread / 64)
    raise NotImplementedError(statistic)


def mean(values):
    return statistics.fmean(values) if values else NAN
