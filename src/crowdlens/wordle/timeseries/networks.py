"""GRU and LSTM networks that predict the value after a window. Requires the neural extra."""

from typing import Literal

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax

from crowdlens.core.arrays import Floats

# The batch size is fixed, so that series of any length reuse the JIT-compiled functions.
BATCH_SIZE = 32

_ADAM = optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam())


class ReluLstmCell(eqx.Module):
    """An LSTM cell with ReLU in place of tanh, and 1 added to the forget gate's bias.

    ``state`` is the concatenation of the hidden state and the cell state.
    """

    gates: eqx.nn.Linear

    def __call__(self, features: jax.Array, state: jax.Array) -> jax.Array:
        hidden, cell_state = jnp.split(state, 2)
        input_gate, forget_gate, output_gate, candidate = jnp.split(
            self.gates(jnp.concatenate([features, hidden])), 4
        )
        cell_state = jax.nn.sigmoid(forget_gate + 1) * cell_state + jax.nn.sigmoid(
            input_gate
        ) * jax.nn.relu(candidate)
        return jnp.concatenate([jax.nn.sigmoid(output_gate) * jax.nn.relu(cell_state), cell_state])


class Network(eqx.Module):
    """One recurrent layer, then a linear layer on its last hidden state."""

    cell: eqx.nn.GRUCell | ReluLstmCell
    head: eqx.nn.Linear
    state_size: int = eqx.field(static=True)

    def __init__(
        self, kind: Literal["gru", "lstm"], input_size: int, hidden_size: int, seed: int
    ) -> None:
        cell_key, head_key = jax.random.split(jax.random.key(seed))
        if kind == "gru":
            self.cell = eqx.nn.GRUCell(input_size, hidden_size, key=cell_key)
            self.state_size = hidden_size
        else:
            gates = eqx.nn.Linear(input_size + hidden_size, 4 * hidden_size, key=cell_key)
            self.cell, self.state_size = ReluLstmCell(gates), 2 * hidden_size
        self.head = eqx.nn.Linear(hidden_size, "scalar", key=head_key)

    def __call__(self, window: jax.Array) -> jax.Array:
        initial_state = jnp.zeros(self.state_size)
        state, _ = jax.lax.scan(
            lambda state, features: (self.cell(features, state), None), initial_state, window
        )
        return self.head(state[: self.head.weight.shape[1]])


@jax.jit
def _predict_batch(network: Network, windows: jax.Array) -> jax.Array:
    return jax.vmap(network)(windows)


@jax.jit
def _train_batch(
    network: Network,
    optimizer_state: optax.OptState,
    windows: jax.Array,
    targets: jax.Array,
    learning_rate: float,
) -> tuple[Network, optax.OptState]:
    """Take one Adam step on the batch's mean squared error, with gradient clipping."""
    gradient = jax.grad(lambda model: jnp.mean((jax.vmap(model)(windows) - targets) ** 2))(network)
    direction, optimizer_state = _ADAM.update(gradient, optimizer_state)
    return jax.tree.map(
        lambda weight, update: weight - learning_rate * update, network, direction
    ), optimizer_state


def _split_batches(indices: np.ndarray) -> np.ndarray:
    """Reshape ``indices`` to (batches, BATCH_SIZE), padding the last batch cyclically."""
    return np.resize(indices, (-(-len(indices) // BATCH_SIZE), BATCH_SIZE))


def predict_next_values(network: Network, windows: Floats) -> Floats:
    """Return the value after each window. ``windows`` is shaped (windows, days, features)."""
    batch_outputs = [
        _predict_batch(network, windows[indices])
        for indices in _split_batches(np.arange(len(windows)))
    ]
    return np.concatenate(batch_outputs, dtype=float)[: len(windows)]


def train_network(
    network: Network,
    windows: Floats,
    targets: Floats,
    *,
    train_count: int,
    max_epochs: int,
    early_stopping_epochs: int,
    learning_rate: float,
    rng: np.random.Generator,
) -> Network:
    """Train with Adam on ``windows[:train_count]``, and validate on the rest.

    Return the network with the lowest validation loss. Training stops after ``max_epochs``, or
    after ``early_stopping_epochs`` without improvement.
    """
    optimizer_state = _ADAM.init(eqx.filter(network, eqx.is_array))
    best_network, best_loss, best_epoch = network, np.inf, 0
    for epoch in range(max_epochs):
        for indices in _split_batches(rng.permutation(train_count)):
            network, optimizer_state = _train_batch(
                network, optimizer_state, windows[indices], targets[indices], learning_rate
            )
        loss = float(
            np.mean(
                (predict_next_values(network, windows[train_count:]) - targets[train_count:]) ** 2
            )
        )
        if loss < best_loss:
            best_network, best_loss, best_epoch = network, loss, epoch
        elif epoch - best_epoch >= early_stopping_epochs:
            break
    return best_network
