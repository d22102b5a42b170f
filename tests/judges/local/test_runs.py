"""What a run does with the cases that the local judge cannot read."""

MODEL = """
from pytest_spokenbench import Reply

class Model:
    text_only = True

    def respond(self, conversation):
        return Reply(text="B.")

def load():
    return Model()
"""


def test_with_no_language_model_the_rules_score_and_graded_datasets_are_skipped(project):
    (project.path / "short.py").write_text(MODEL)
    result = project.run("--model=short", "--datasets=uro/GaokaoEval,uro/AlpacaEval", "--judge=local:none").ok()
    found = {(sample_id.split("/")[1], status) for sample_id, status in result.statuses.items()}
    assert found == {("GaokaoEval", "scored"), ("AlpacaEval", "skipped")}


def test_a_run_in_which_every_sample_is_skipped_fails_and_says_why(project):
    (project.path / "short.py").write_text(MODEL)
    result = project.run("--model=short", "--datasets=uro/AlpacaEval", "--judge=local:none").ok(1)
    assert "Every sample was skipped" in result.output
    assert "needs a language model" in result.output
