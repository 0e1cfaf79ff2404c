import torch

from rawmsa_plugin.networks.graphs.elastic import ElasticNetwork


def ring(along):
    """Five residues, each joined to the next two."""
    generator = torch.Generator().manual_seed(0)
    neighbours = (torch.arange(5)[:, None] + torch.tensor([1, 2])) % 5
    points = torch.randn(5, 3, generator=generator, dtype=torch.float64)
    directions = torch.nn.functional.normalize(points[neighbours] - points[:, None], dim=-1)
    forces = torch.randn(5, 3, generator=generator, dtype=torch.float64)
    return ElasticNetwork(neighbours, directions, along, along / 10, along[:, 0] / 5), forces


def test_the_springs_balance_the_forces():
    springs, forces = ring(torch.linspace(0.5, 2, 10, dtype=torch.float64).view(5, 2))
    torch.testing.assert_close(springs.resistance(springs.give_way(forces)), forces, atol=1e-5, rtol=0)


def test_without_forces_nothing_moves():
    springs, forces = ring(torch.ones(5, 2, dtype=torch.float64))
    assert not springs.give_way(0 * forces).any()


def test_the_gradient_is_that_of_the_balance():
    def shifts(along, extra):
        springs, forces = ring(along)
        return springs.give_way(forces + extra)

    along, extra = torch.ones(5, 2, dtype=torch.float64), torch.zeros(5, 3, dtype=torch.float64)
    assert torch.autograd.gradcheck(shifts, (along.requires_grad_(), extra.requires_grad_()), eps=1e-3, atol=1e-2)
