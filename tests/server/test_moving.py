"""From a private home to a hosted service."""

from contextlib import closing

from support.installing import lived_in_home, satchel
from support.profile import Profile
from support.service import ServiceProcess, without_model


def test_the_export_of_a_private_home_is_imported_into_postgresql_and_recalled_there(postgres, tmp_path):
    private, exported = lived_in_home(tmp_path / "private"), tmp_path / "exported"
    for words in (["install", "--local"], ["store", "My dog is called Biscuit"], ["export", str(exported)]):
        satchel(private, *words, env=without_model(tmp_path))

    with (
        ServiceProcess(tmp_path / "service", database=postgres.new_database()) as service,
        closing(Profile(tmp_path / "hosted", service.url, service.new_key(), recall_deadline=7.5)) as hosted,
    ):
        hosted.ok("import", exported)
        hosted.ok("sync")

        assert "My dog is called Biscuit" in hosted.chat().ask("What name does the puppy have?")
