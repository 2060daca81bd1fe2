"""Public checks that both scored models get. They use the students' own flights."""

from mlcourse.exercises import Model


def check_every_step(model: Model) -> None:
    model.example(
        "one number for each flight, even with missing values, a new airline and a new destination",
        f"""
        known, late_by = arrived(flights)
        missing = ["seats", "yesterday_minutes", "temp", "wind_speed", "wind_gust", "precip"]
        missing += ["visib", "pressure", "air_time", "arr_time"]
        odd = known[:4].assign(**dict.fromkeys(missing, np.nan))
        fitted = {model.name}()
        fitted.fit(known, late_by)
        predicted = np.asarray(fitted.predict(odd.assign(carrier="ZZ", dest="ZZZ")))
        predicted.shape == (4,) and bool(np.isfinite(predicted).all())
        """,
    )
    model.example(
        "a flight's prediction does not depend on the other flights that `predict` is given",
        f"""
        known, late_by = arrived(flights)
        fitted = {model.name}()
        fitted.fit(known, late_by)
        later = known.assign(air_time=np.nan, arr_time=np.nan)
        chosen = (later["carrier"] == "EV").to_numpy()
        alone = np.asarray(fitted.predict(later[chosen].reset_index(drop=True)))
        np.allclose(alone, np.asarray(fitted.predict(later))[chosen], atol=0.01)
        """,
    )
    model.example(
        "if the delays given to `fit` are 20 minutes longer, its predictions are too",
        f"""
        known, late_by = arrived(flights)
        usual, slower = {model.name}(), {model.name}()
        usual.fit(known, late_by)
        slower.fit(known, late_by + 20)
        later = known.assign(air_time=np.nan, arr_time=np.nan)
        15 < np.mean(slower.predict(later)) - np.mean(usual.predict(later)) < 25
        """,
    )
