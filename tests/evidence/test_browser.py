from registry.core.verification import verify_package


def test_an_owner_makes_a_link_and_a_stranger_downloads_the_package(background_jobs, team, browse):
    owner, stranger = browse(team.owner), browse()
    owner.goto(team.url("evidence:evidence"))
    owner.get_by_label("Who it is for").fill("journal")
    owner.get_by_role("button", name="Make a link").click()
    stranger.goto(owner.get_by_label("The new link").input_value())
    stranger.get_by_role("button", name="Get the package").click()
    with stranger.expect_download() as download:
        stranger.get_by_role("button", name="Download the package").click()
    assert verify_package(download.value.path()).problems == []
