from django import forms
from django.http import QueryDict

from reviewapp.assessments.base import HEIGHT_RANGE_CM
from reviewapp.labels import diagnoses
from reviewapp.studies.models import Participant, ReadingMode, Role, Study
from reviewapp.studies.setup import SETTINGS

ROLES = {
    Role.COORDINATOR: "Coordinator: uploads recordings, sees predictions and manages the study",
    Role.EXPERT: "Expert: gives verdicts on the cases in the queue",
    Role.AUDITOR: "Auditor: reads the log and the results, and changes nothing",
}
READING_MODES = {
    ReadingMode.BLIND: "Blind: the recording alone",
    ReadingMode.MEASUREMENTS: "Measurements: the recording and what was measured in it",
    ReadingMode.ASSISTED: "Assisted: the model's prediction too",
}


def reference_choices() -> list[tuple[str, str]]:
    return [("", "Not known"), *diagnoses().items()]


class ReasonField(forms.CharField):
    def __init__(self) -> None:
        super().__init__(label="Reason for the change (optional)", max_length=500, required=False)


class StudyForm(forms.Form):
    name = forms.CharField(max_length=100)


class SettingsForm(StudyForm):
    threshold = forms.FloatField(
        label="Confidence threshold",
        min_value=0.5,
        max_value=1,
        help_text="A prediction below it goes to an expert. A change holds for later cases only.",
    )
    spot_check_percent = forms.FloatField(
        label="Spot checks, in percent",
        min_value=0,
        max_value=100,
        help_text="The share of confident cases that go to an expert at random. A change also "
        "holds for earlier cases that have no verdict.",
    )
    reading_mode = forms.ChoiceField(
        label="What an expert sees before the verdict",
        choices=READING_MODES.items(),
        widget=forms.RadioSelect,
    )
    reads_per_case = forms.TypedChoiceField(
        label="Reads of each case in review",
        choices=[(1, "One, unless the expert asks for a second"), (2, "Two, independent")],
        coerce=int,
        widget=forms.RadioSelect,
        help_text="Two readers who differ need a third expert. A change holds for cases that "
        "nobody has read yet.",
    )
    on_withdrawal = forms.ChoiceField(
        label="When a participant withdraws",
        choices=Study.OnWithdrawal.choices,
        widget=forms.RadioSelect,
        help_text="As the study's consent form says.",
    )
    reason = ReasonField()

    def __init__(self, data: QueryDict | None, study: Study) -> None:
        initial = {name: getattr(study, name) for name in ("name", *SETTINGS)}
        initial["spot_check_percent"] = f"{100 * study.spot_check_rate:g}"
        super().__init__(data, initial=initial)
        self._study = study

    def clean_reads_per_case(self) -> int:
        reads: int = self.cleaned_data["reads_per_case"]
        experts = sum(member.is_expert for member in self._study.members.all())
        if reads > max(experts, self._study.reads_per_case):
            raise forms.ValidationError(
                "Invite a second expert first, or no case could be decided."
            )
        return reads


class RolesForm(forms.Form):
    roles = forms.MultipleChoiceField(
        choices=ROLES.items(),
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="Clear all three to remove this person from the study.",
    )
    reason = ReasonField()


class InvitationForm(forms.Form):
    email = forms.EmailField(max_length=254)
    roles = forms.MultipleChoiceField(
        choices=ROLES.items(),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one role."},
    )


class ParticipantForm(forms.ModelForm):  # type: ignore[type-arg]
    age = forms.IntegerField(min_value=0, max_value=120, required=False, help_text="In years.")
    sex = forms.ChoiceField(choices=[("", "Not known"), *Participant.Sex.choices], required=False)
    height_cm = forms.FloatField(
        label="Height",
        min_value=HEIGHT_RANGE_CM[0],
        max_value=HEIGHT_RANGE_CM[1],
        required=False,
        help_text="In centimetres. It gives a walk its step length and speed.",
    )
    reference = forms.ChoiceField(
        label="Reference diagnosis",
        choices=reference_choices,
        required=False,
        help_text="A diagnosis made without MotorLens. Accuracy is measured against it.",
    )

    class Meta:
        model = Participant
        fields = ["code", "age", "sex", "height_cm", "matched_pair", "reference"]
        help_texts = {
            "code": "A pseudonym, never a name.",
            "matched_pair": "A value that both partners share, or the partner's code.",
        }
