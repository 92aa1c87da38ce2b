import pytest

from trendtop.core.common.files import atomic_write


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_failure_leaves_nothing_new(tmp_path, overwrite):
    path = tmp_path / "result"
    if overwrite:
        path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path, overwrite=overwrite) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"] * overwrite


def test_a_replaced_file_keeps_its_link_and_its_permissions(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)
    with atomic_write(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, b"new", 0o600)
    with pytest.raises(FileExistsError), atomic_write(link, overwrite=False):
        pass
    assert real.read_bytes() == b"new"
