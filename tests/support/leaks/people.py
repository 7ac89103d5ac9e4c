"""Records whose protected values can be searched for, good ones and bad ones."""

import random
import string

COLUMNS = ["user", "n", "email", "age", "note", "salary", "card", "nick"]


class People:
    """Each protected text is unique, and holds `mark` where no mask shows it, within the 16
    characters that a statistic keeps."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.mark = self.word(8)
        self.salary = self.random.randrange(10**14, 10**15)
        self.secrets = [self.mark, self.salary]
        self.nicks = {}

    def word(self, length):
        return "".join(self.random.choices(string.ascii_lowercase, k=length))

    def secret(self):
        return f"s{self.mark}{self.word(5)}"

    def email(self):
        return f"{self.secret()}@example.com"

    def nick(self, number):
        """The person's one value without a mask. It is its column's greatest for number 1."""
        return self.nicks.setdefault(number, ("z" if number == 1 else "a") + self.word(11))

    def person(self, number, **changes):
        return {
            "user": f"u{self.mark}{number}",
            "n": number,
            "email": self.email(),
            "age": 30,
            "note": "ok",
            "salary": self.salary,
            "card": {"number": self.secret(), "brand": "V"},
            "nick": self.nick(number),
        } | changes

    def bad(self, first):
        """One record for each way to fail a rule, numbered from `first`."""
        faults = [
            {"age": -1},
            {"email": self.secret()},
            {"salary": f"{self.salary}{self.mark}"},
            {"age": "x", "card": {"number": self.secret(), "pin": self.secret()}},
            # The rest have values in the wrong columns.
            {"email": None, "age": self.email(), "note": "41"},
            {"email": "41", "age": self.email()},
            {"email": "none", "age": self.secret()},
            {"email": None, "age": self.secret(), "note": "41"},
            {"email": None, "age": -1, "note": self.email()},
            {"age": -1, "note": f"write to {self.email()}."},
        ]
        return [self.person(first + i, **fault) for i, fault in enumerate(faults)]

    def delivery(self, good, first_bad):
        records = [*map(self.person, good), *self.bad(first_bad)]
        self.random.shuffle(records)
        return records
