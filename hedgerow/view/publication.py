"""A model version between its stored form, which names items by id, and a view's rows."""

from dataclasses import replace

import numpy as np
import polars as pl

from hedgerow.recommender.caching import Forecast
from hedgerow.recommender.models import Model, feature_neighbours
from hedgerow.schema.arrays import Arrays, nest, part_of
from hedgerow.schema.rows import rows_of
from hedgerow.view.catalogue import Catalogue
from hedgerow.view.view import Citations, Published


def pack_model(model: Model, forecast: Forecast, item_ids: pl.Series) -> Arrays:
    ids = np.frombuffer(item_ids.to_frame("id").write_ipc(None).getvalue(), np.uint8)
    return nest(model=model.to_arrays(), forecast=forecast.to_arrays(), items={"ids": ids})


def aligned_model(arrays: Arrays, item_ids: pl.Series) -> Model:
    """The stored model, with its items numbered as in `item_ids`."""
    own_ids = pl.read_ipc(arrays["items.ids"].tobytes())["id"]
    model = Model.from_arrays(part_of(arrays, "model"))
    return model.aligned(rows_of(own_ids, item_ids), len(item_ids))


def unpack_model(
    version: int, arrays: Arrays, catalogue: Catalogue, citations: Citations
) -> Published:
    model = _with_content(aligned_model(arrays, catalogue.ids), catalogue, citations)
    return Published(version, model, Forecast.from_arrays(part_of(arrays, "forecast")))


def adapted(
    published: Published, before: Catalogue, catalogue: Catalogue, citations: Citations
) -> Published:
    """For a catalogue that may have gained items at its end, or categories."""
    model, added = published.model, len(catalogue) - len(before)
    if added:
        model = model.aligned(np.arange(len(before)), len(catalogue))
    old, new = before.table["categories"], catalogue.table["categories"]
    if not old.equals(new[: len(old)]) or new[len(old) :].list.len().sum():
        model = _with_content(model, catalogue, citations)
    return published if model is published.model else replace(published, model=model)


def _with_content(model: Model, catalogue: Catalogue, citations: Citations) -> Model:
    """Place the items that the model has never seen, by their links, keywords and categories."""
    from scipy.sparse import csr_array  # slow to import, and not needed to answer

    features = pl.concat_list("keywords", "categories").alias("feature")
    pairs = catalogue.table.select(features).with_row_index().explode("feature").drop_nulls()
    columns = pairs["feature"].str.to_lowercase().rank("dense").to_numpy()
    matrix = csr_array(
        (np.ones(len(pairs), np.float32), (pairs["index"].to_numpy(), columns)),
        shape=(len(catalogue), int(columns.max(initial=0)) + 1),
    )
    return model.placed(feature_neighbours(model, matrix, citations.citing, citations.cited))
