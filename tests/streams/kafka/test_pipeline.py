import asyncio
from contextlib import asynccontextmanager

from formgrove.streams.kafka.pipeline import BatchPipeline, Stages


@asynccontextmanager
async def moving(prepare, store, errors):
    pipeline = BatchPipeline(Stages(iter, prepare, store), errors.append)
    pipeline.positions = asyncio.Queue()
    task = asyncio.create_task(pipeline.run(pipeline.positions.put_nowait))
    async with asyncio.timeout(30):
        yield pipeline
    task.cancel()
    await pipeline.stop()


async def carry(pipeline, batches):
    await pipeline.load(batches, {0: 7})
    while not await pipeline.positions.get():
        pass


def test_a_few_batches_are_prepared_ahead_and_all_are_stored_in_order():
    prepared, stored = [], []

    async def scenario():
        third = asyncio.Event()

        async def prepare(batch):
            if batch == "a":
                await third.wait()
                await asyncio.sleep(0.1)
            if batch == "c":
                third.set()
            prepared.append(batch)
            return batch.upper()

        async def store(batch, positions):
            stored.append((batch, positions))

        async with moving(prepare, store, []) as pipeline:
            await carry(pipeline, list("abcde"))

    asyncio.run(scenario())
    assert prepared == list("bcade")
    assert stored == [("A", {}), ("B", {}), ("C", {}), ("D", {}), ("E", {0: 7})]


def test_only_the_step_that_failed_is_tried_again_and_nothing_overtakes_it():
    steps, errors = [], []

    def failing_once(name):
        async def step(batch, *_):
            steps.append(f"{name} {batch}")
            if batch == "a" and steps.count(steps[-1]) == 1:
                raise OSError(name)
            return batch

        return step

    async def scenario():
        async with moving(failing_once("prepare"), failing_once("store"), errors) as pipeline:
            await carry(pipeline, ["a", "b"])

    asyncio.run(scenario())
    assert steps == ["prepare a", "prepare b", "prepare a", "store a", "store a", "store b"]
    assert list(map(str, errors)) == ["prepare", "store", "None", "None"]
