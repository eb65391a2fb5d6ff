"""A ring of spins in its ground state is driven by a staggered field, and becomes more entangled."""
import mpimgr
import numpy as np

world, n = mpimgr.Comm.world(), 12
bonds = [f"{letter}{i} {letter}{(i + 1) % n}" for i in range(n) for letter in "XYZ"]
spins, stagger = [f"Z{i}" for i in range(n)], (-1) ** np.arange(n)


def couplings(t):
    return np.r_[np.full(3 * n, 0.25), 0.5 * np.sin(2 * t) * stagger]


h = mpimgr.Matrix.from_paulis(world, bonds + spins, couplings(0), float, ones=n // 2)
energies, vectors = h.eigenpairs(1)
psi, dt = vectors[:, 0], 0.1

# A commutator-free Magnus step of fourth order: two exponentials, of mixtures of H at two times.
nodes, weights = 0.5 + np.array([-1, 1]) * 3**0.5 / 6, 0.25 + np.array([1, -1]) * 3**0.5 / 6
for t in dt * np.arange(20):
    samples = np.array([couplings(t + node * dt) for node in nodes])
    for mixture in weights, weights[::-1]:
        h.set_coefficients(mixture @ samples)
        psi = h.exponential(-1j * dt, psi)

magnetisation = stagger @ h.expectations(spins, psi) / (2 * n)
p = np.linalg.eigvalsh(h.reduced_density(psi, range(n // 2)))
entropy = -np.sum(p[p > 0] * np.log(p[p > 0]))
if world.rank == 0:
    print(f"ground-state energy {energies[0]:.6f}, then magnetisation {magnetisation:.4f} and entropy {entropy:.4f}")
